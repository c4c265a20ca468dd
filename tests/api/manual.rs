//! The manual's table of promises names tests that exist and run.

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
