//! The live monitor, the page, and text that must stay text.

use crate::bus::{brake, candump};
use crate::network::{SPEED, served, speed};
use crate::support::{BRAKE, Folder};
use crate::{assert_has, check, run};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::time::Duration;

/// Feeds a monitor a few bytes at a time, keeps its input open, and waits for its first fault.
fn first_live_fault(folder: &Folder, input: &[u8]) -> (String, Child) {
    let mut command = folder.command(env!("CARGO_BIN_EXE_nros-safety"));
    command.args(["check", "cars.toml", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    input.chunks(5).for_each(|bytes| child.stdin.as_mut().unwrap().write_all(bytes).unwrap());
    let (mut output, (sender, receiver)) = (child.stdout.take().unwrap(), mpsc::channel());
    std::thread::spawn(move || {
        let mut lines = BufReader::with_capacity(1, &mut output).lines().map(Result::unwrap);
        let fault = lines.find(|line| line.starts_with("fault"));
        sender.send((fault, output))
    });
    let (fault, output) = receiver.recv_timeout(Duration::from_secs(60)).unwrap();
    child.stdout = Some(output);
    (fault.unwrap(), child)
}

#[test]
fn standard_input_is_checked_as_it_comes() {
    let (mut frames, mut events) = (brake(8), Vec::from_iter((0..8).map(|n| speed(n, 20))));
    frames[7].bytes[7] ^= 1;
    events[7][30] ^= 1;
    let cases = [
        (BRAKE, candump(&frames).into_bytes(), "0.070000 s  line 8  Brake on can0: crc_failure"),
        (SPEED, served(events), "line 8  Speed on 10.0.0.1:30501 > 10.0.0.2:40000: crc_failure"),
    ];
    for (file, input, fault) in cases {
        let folder = Folder::new();
        folder.write("cars.toml", file);
        let (line, child) = first_live_fault(&folder, &input);
        assert_has(line, fault);
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert_has(String::from_utf8_lossy(&output.stdout), "1 fault in 1 of 1 channel.");
    }
}

#[test]
#[cfg(unix)]
fn ctrl_c_ends_a_live_monitor_with_its_table() {
    let (folder, mut frames, mut table) = (Folder::new(), brake(8), String::new());
    frames[7].bytes[7] ^= 1;
    folder.write("cars.toml", BRAKE);
    let (_, mut child) = first_live_fault(&folder, candump(&frames).as_bytes());
    // SAFETY: this only sends a signal, and the child's ID is ours until we have waited for it.
    assert_eq!(unsafe { libc::kill(child.id() as _, libc::SIGINT) }, 0);
    child.stdout.take().unwrap().read_to_string(&mut table).unwrap();
    assert_has(table, "standard input: candump, 8 frames");
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn the_page_stands_alone_and_shows_each_state() {
    let mut frames = brake(100);
    frames.drain(40..60);
    let (run, folder) = run(BRAKE, candump(&frames), &["--html", "page.html"]);
    assert_eq!(run.code, Some(1));
    let page = folder.read("page.html");
    let timeline = page.split_once("class=\"timeline\"").unwrap().1;
    for class in ["init", "valid", "timed-out", "fault"] {
        assert_has(timeline, &format!("<path class=\"{class}\""));
    }
    assert_has(timeline, "<title>0.426000 s: timeout: no usable frame for more than 35 ms");
    for outside in ["<script", "src=", "href=", "url(", "@import"] {
        assert!(!page.contains(outside), "{outside}");
    }
}

#[test]
fn the_page_never_replaces_an_input() {
    let log = candump(&brake(5));
    for (page, cause) in [("capture", "this is an input"), ("no/page.html", "does not exist")] {
        let (run, folder) = run(BRAKE, &log, &["--html", page]);
        assert_eq!((run.code, folder.read("capture")), (Some(2), log.clone()));
        assert_has(run.stderr, cause);
    }
}

#[test]
fn the_page_replaces_only_an_earlier_page() {
    let (_, folder) = run(BRAKE, candump(&brake(5)), &["--html", "page.html"]);
    folder.write("notes.html", "mine");
    let code = |page| folder.nros_safety(&["check", "cars.toml", "capture", "--html", page]).code;
    assert_eq!([code("page.html"), code("notes.html")], [Some(0), Some(2)]);
    assert_eq!(folder.read("notes.html"), "mine");
}

#[test]
fn text_from_a_file_stays_text() {
    const NAME: &str = "</td><script>\"\\&\u{1b}[2J\u{9b}\u{202e}\n";
    let in_toml = NAME.chars().map(|c| format!("\\u{:04X}", u32::from(c))).collect::<String>();
    let file = BRAKE.replace("Brake", &in_toml);
    let mut frames = brake(9);
    frames[8].bytes[7] ^= 1;
    let log: String = frames.iter().map(|frame| frame.candump("<img>\u{9b}\u{7f}\"")).collect();
    let log = log + "<script>\u{1b}]0;title\u{7}\n";

    let report = check(&file, &log);
    assert_eq!(report["channels"][0]["name"], NAME);
    assert_eq!(report["first_faults"][0]["source"], "<img>\u{9b}\u{7f}\"");
    let (table, folder) = run(&file, &log, &["--html", "page.html"]);
    let (page, json) = (folder.read("page.html"), run(&file, &log, &["--json"]).0.stdout);
    let live = first_live_fault(&folder, log.as_bytes());
    live.1.wait_with_output().unwrap();
    for text in [&table.stdout, &table.stderr, &page, &json, &live.0] {
        assert!(!text.contains(|c: char| c.is_control() && c != '\n' || c == '\u{202e}'), "{text}");
    }
    assert!(!page.contains("<script") && !page.contains("<img"));
    assert_has(page, "&lt;/td&gt;&lt;script&gt;");
}
