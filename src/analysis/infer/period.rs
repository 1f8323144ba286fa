//! The record length of a file with nothing between its records: the distance at which its pattern repeats.

use super::tally::ratio;

/// Lengths up to this are all tried; longer ones only if they divide the file.
const TRIED_LENGTHS: usize = 2048;
const LONGEST: usize = 32_760;
const SHORTEST: usize = 4;
/// How many changes of class are compared at each distance.
const EDGES: usize = 1500;

/// `text` is the start of a file of `size` characters.
pub fn record_length(text: &[char], size: usize) -> Option<usize> {
    let classes: Vec<u8> = text.iter().copied().map(class).collect();
    let steps: Vec<[u8; 2]> = classes.windows(2).map(|pair| [pair[0], pair[1]]).collect();
    let edges: Vec<usize> = (0..steps.len()).filter(|at| steps[*at][0] != steps[*at][1]).take(EDGES).collect();
    // The share of the changes that come again this much later. The same character there counts double.
    let likeness = |length: usize| {
        let edges = &edges[..edges.partition_point(|at| at + length < steps.len())];
        let again = edges.iter().filter(|at| steps[**at] == steps[**at + length]);
        ratio(again.map(|at| 1 + usize::from(text[at + 1] == text[at + 1 + length])).sum(), 2 * edges.len().max(8))
    };
    let divides = |length: usize| size.is_multiple_of(length);
    let lengths =
        (SHORTEST..=LONGEST.min(text.len() / 2)).filter(|length| *length <= TRIED_LENGTHS || divides(*length));
    let mut scores: Vec<(usize, f64)> = lengths.map(|length| (length, likeness(length))).collect();
    let chance = scores.iter().map(|(_, score)| score).sum::<f64>() / scores.len().max(1) as f64;
    scores.iter_mut().for_each(|(_, score)| *score -= chance);

    let weight = |(length, score): &&(usize, f64)| score * if divides(*length) { 2.0 } else { 1.0 };
    let (best, top) = *scores.iter().max_by(|a, b| weight(a).total_cmp(&weight(b))).filter(|(_, top)| *top > 0.12)?;
    // Record types that take turns repeat best at a multiple of their length.
    let stands_out = |length: usize, score: f64| {
        score > 0.3 * top && score + chance > 1.3 * likeness(length - 1).max(likeness(length + 1)) || score > 0.8 * top
    };
    let shortest = scores.iter().find(|(length, score)| best.is_multiple_of(*length) && stands_out(*length, *score));
    shortest.map(|(length, _)| *length)
}

fn class(character: char) -> u8 {
    match character {
        '1'..='9' => b'9',
        'A'..='Z' => b'A',
        'a'..='z' => b'a',
        '\0' | ' '..='~' => character as u8,
        _ => 0xFF,
    }
}
