//! What the manual refers to exists.

use std::collections::BTreeSet;

#[test]
fn each_promise_has_a_name_of_its_own_and_tests_that_exist() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = std::fs::read_to_string(root.join("docs/safety.md")).unwrap();
    let section = page.split("\n## ").find(|section| section.starts_with("Promises")).unwrap();
    let mut names = BTreeSet::new();
    for row in section.lines().filter(|line| line.starts_with("| **")) {
        let ["", name, _, tests, ""] = row.split('|').collect::<Vec<_>>()[..] else {
            panic!("not a name, a promise and its tests: {row}")
        };
        assert!(names.insert(name), "{name} stands twice");
        for test in tests.split("<br>") {
            let (file, function) = test.trim().trim_matches('`').split_once("::").expect(test);
            let source =
                std::fs::read_to_string(root.join(format!("tests/{file}.rs"))).expect(test);
            assert!(
                source.contains(&format!("#[test]\nfn {function}()")),
                "{name}: {test} is gone"
            );
        }
    }
    assert!(!names.is_empty());
}

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|&letter| letter.is_alphanumeric() || "-_".contains(letter)).collect()
}

#[test]
fn every_link_leads_to_a_file_and_to_a_heading_in_it() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|it| it == "md"));
    let mut broken = Vec::new();
    for page in pages.chain([root.join("README.md")]) {
        let text = std::fs::read_to_string(&page).unwrap();
        // Lambdas in code look like links.
        let prose: String = text.split('`').step_by(2).collect();
        for link in prose.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = |text: String| {
                text.lines().any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            if !target.exists()
                || !heading.is_empty() && !std::fs::read_to_string(&target).is_ok_and(has_heading)
            {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
