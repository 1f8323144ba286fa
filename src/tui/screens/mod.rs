//! What can be laid over the main screen, and the parts that those share.

pub mod changed;
pub mod explore;
pub mod export;
pub mod files;
pub mod lists;
mod menu;
pub mod picker;
mod prompt;
pub mod triage;
pub mod workbench;

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Block, BorderType, Clear, Padding};

pub use menu::{Item, Menu};
pub use prompt::{Prompt, TextField};

use super::theme::Theme;
use super::view::parts::hints;
use crate::value::text::visible;

/// Draws a box in the middle with room for so many cells inside, as far as the screen allows, and gives
/// the inside. `keys` are named along its foot.
pub fn popup(
    frame: &mut Frame,
    theme: Theme,
    title: &str,
    keys: &[(&str, &str)],
    (width, height): (usize, usize),
) -> Rect {
    let size = |inside: usize, around: usize| Constraint::Length((inside + around).min(u16::MAX.into()) as u16);
    let area = frame.area().centered(size(width, 4), size(height, 2));
    let block =
        Block::bordered().border_type(BorderType::Rounded).border_style(theme.faint()).padding(Padding::horizontal(1));
    let block = block.title(Line::styled(format!(" {} ", visible(title)), theme.accent())).title_bottom(hints(
        theme,
        keys.iter().copied(),
        area.width.saturating_sub(2).into(),
    ));
    let inside = block.inner(area);
    frame.render_widget(Clear, area);
    frame.render_widget(block, area);
    inside
}
