//! The README and the manual say what the program does.

use clap::Parser;
use reclens::tui::commands::SECTIONS;

use crate::support::{Folder, project};

/// Each page's path and text.
fn pages() -> Vec<(std::path::PathBuf, String)> {
    let paths = std::fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().unwrap() == "md").chain([project("README.md")]);
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn the_manual_ends_with_the_table_of_keys() {
    let mut table = String::from("| keys | what they do | name |\n|---|---|---|\n");
    for (heading, commands) in SECTIONS {
        table += &format!("| **{heading}** | | |\n");
        for command in *commands {
            let keys = Vec::from_iter(command.keys.iter().map(|key| format!("`{}`", key.replace('|', "\\|"))));
            table += &format!("| {} | {} | `{}` |\n", keys.join(" "), command.about, command.name);
        }
    }
    let (path, start) = (project("docs/inspector.md"), "| keys | what they do");
    let page = std::fs::read_to_string(&path).unwrap();
    let wanted = format!("{}{table}", page.split(start).next().unwrap());
    if std::env::var("INSTA_UPDATE").is_ok_and(|update| update == "always") {
        return std::fs::write(path, wanted).unwrap();
    }
    assert!(page == wanted, "docs/inspector.md is stale; INSTA_UPDATE=always renews it");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for (path, page) in pages() {
        for link in
            page.split("](").skip(1).filter_map(|rest| rest.split(')').next()).filter(|link| !link.contains("://"))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.parent().unwrap().join(file) };
            let text = std::fs::read(&target).unwrap_or_else(|_| panic!("{}: {link}", path.display()));
            let anchor = |line: &str| {
                line.trim_start_matches(['#', ' '])
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "")
            };
            let has_heading =
                String::from_utf8_lossy(&text).lines().any(|line| line.starts_with('#') && anchor(line) == heading);
            assert!(heading.is_empty() || has_heading, "{}: {link}", path.display());
        }
    }
}

/// Commands on the samples are run. Those on the reader's own files can only be parsed.
#[test]
fn every_command_shown_is_one_that_reclens_takes() {
    let mut ran = 0;
    for (path, page) in pages() {
        let blocks = page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix("sh\n"));
        for line in Vec::from_iter(blocks).concat().replace("\\\n", " ").lines() {
            let words = shlex::split(line).unwrap_or_else(|| panic!("{}: {line}", path.display()));
            let words = words
                .into_iter()
                .skip_while(|word| word != "reclens")
                .take_while(|word| !["|", ">", "<", "&&"].contains(&word.as_str()));
            let words =
                Vec::from_iter(words.map(|word| {
                    if word.starts_with("layouts/") { project(&word).display().to_string() } else { word }
                }));
            if !words.is_empty() {
                assert!(reclens::cli::Cli::try_parse_from(&words).is_ok(), "{}: {line}", path.display());
            }
            if !words.is_empty() && line.contains(" layouts/samples/") {
                let done = Folder::new().run(&shlex::try_join(words[1..].iter().map(String::as_str)).unwrap());
                assert!(done.code < 2, "{}: {line}: {}", path.display(), done.stderr);
                ran += 1;
            }
        }
    }
    assert!(ran >= 5);
}
