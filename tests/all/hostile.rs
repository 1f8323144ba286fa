//! The worst files: each gets a useful answer or a clear refusal.

use crate::screen::{Inspector, choice};
use crate::support::Folder;

const ROWS: &str = "[[record]]\nname = 'row'\n";
const COLUMNS: &str = "[file]\ndelimiter = ','\n[[record]]\nname = 'row'\n";

fn kinds(report: &serde_json::Value) -> Vec<&str> {
    report["causes"].as_array().unwrap().iter().map(|cause| cause["kind"].as_str().unwrap()).collect()
}

#[test]
fn an_empty_file_is_one_error_and_a_folder_is_refused() {
    let folder = Folder::new();
    for reading in ["empty", "empty -l nacha", "empty -l x12"] {
        assert_eq!(kinds(&folder.write("empty", "").check(reading)), ["missing"]);
    }
    let done = folder.run("check .");
    assert!(done.code == 2 && done.stderr.contains("folder"), "{}", done.stderr);
    assert!(Inspector::new(choice("empty", "", ROWS), 80, 24).keys("j G e x esc").text().contains("the file is empty"));
}

#[test]
fn random_bytes_are_never_called_clean() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(1));
    folder.write("noise", Vec::from_iter((0..20_000).map(|_| random.u8(..))));
    for layout in ["", "-l nacha", "-l x12", "-l bai2", "-l metro2", "-l parts --set framing=rdw"] {
        assert_ne!(folder.check(&format!("noise {layout}"))["verdict"], "clean", "{layout}");
    }
}

#[test]
fn a_line_that_never_ends_is_refused_but_still_shown() {
    let (folder, bytes) = (Folder::new(), [b"first\n".to_vec(), vec![b'x'; 20 << 20]].concat());
    let done = folder.write("long", &bytes).write("l.toml", ROWS).run("check long -l l.toml");
    assert!(done.code == 2 && done.stderr.contains("line 2 is longer than 16 MiB"), "{}", done.stderr);
    let text = Inspector::new(choice("long", bytes, ROWS), 80, 24).text();
    assert!(text.contains("xxxx") && text.contains("not all checked"), "{text}");
}

#[test]
fn a_million_columns_are_too_many_and_none_is_dropped() {
    let folder = Folder::new();
    folder.write("wide", "a,".repeat(1_000_000) + "\n").write("l.toml", COLUMNS);
    assert_eq!(kinds(&folder.check("wide -l l.toml")), ["columns"]);
    assert_eq!(folder.run("export wide -l l.toml --split type --to csv -o out").code, 1);
    assert_eq!(folder.read("out/rejected.txt"), folder.read("wide"));
    let done = folder.run("check wide -l l.toml --set header=true");
    assert!(done.code == 2 && done.stderr.contains("65535 at most"), "{}", done.stderr);
}

#[test]
fn an_endless_quote_costs_one_row() {
    let folder = Folder::new();
    folder.write("in", format!("a,\"b\n{}end\",x\n", "c,d\n".repeat(300_000))).write("l.toml", COLUMNS);
    let report = folder.check("in -l l.toml");
    assert_eq!((kinds(&report), report["records"].as_u64()), (vec!["quote"], Some(300_002)));
}

#[test]
fn a_huge_repeat_count_in_a_row_is_a_wrong_length() {
    let layout = "[[record]]\nname = 'row'\nfields = [{ name = 'n', length = 12, type = 'int' }, { name = 'x', length = 2, repeat = 'n' }]";
    let folder = Folder::new();
    let report =
        folder.write("in", "000000000002aabb\n999999999999aabb\n").write("l.toml", layout).check("in -l l.toml");
    assert_eq!((kinds(&report), &report["causes"][0]["lines"]), (vec!["length"], &serde_json::json!([2])));
}

#[test]
fn escapes_in_names_and_values_stay_out_of_messages() {
    let folder = Folder::new();
    let layout = "name = \"l\\u001b[2J\"\n[[record]]\nname = \"r\\u001b[2J\"\nfields = [{ name = \"f\\u202e\", length = 5, type = 'int' }]";
    folder
        .write("a\x1b[2J.txt", "\x1b[31m\n")
        .write("l.toml", layout)
        .write("bad.toml", "[file]\n\"\x1b[2J\u{202e}\" = 1");
    for command in [
        "check --show-values -l l.toml",
        "export --split type --to csv -o out -l l.toml",
        "profile --show-values -l l.toml",
        "check -l bad.toml",
    ] {
        let done = folder.run(&format!("{command} 'a\x1b[2J.txt'"));
        assert!(!format!("{}{}", done.stdout, done.stderr).contains(['\x1b', '\u{202e}']), "{command}");
    }
}
