//! Builds the header's text, a section at a time.

use crate::expand::expand;
use crate::in_repository;
use cbindgen::{Config, ItemType, Style};
use std::{fmt::Display, fs};

const WIDTH: usize = 100;

#[derive(Default)]
pub struct Header {
    pub text: String,
    /// Items that are declared elsewhere.
    pub declared: Vec<String>,
}

fn read(file: &str) -> String {
    fs::read_to_string(in_repository("src").join(file)).unwrap()
}

fn config() -> Config {
    Config::from_file(in_repository("src/headers/cbindgen.toml")).unwrap()
}

fn generate(config: Config, source: &str) -> String {
    // cbindgen reads only files.
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, source).unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src(&file).generate();
    let mut bytes = Vec::new();
    bindings.unwrap().write(&mut bytes);
    String::from_utf8(bytes).unwrap()
}

fn wrapped(text: &str) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for word in text.split_whitespace() {
        if lines.last().is_none_or(|line| line.len() + word.len() + 7 > WIDTH) {
            lines.push(String::new());
        }
        *lines.last_mut().unwrap() += &format!(" {word}");
    }
    lines
}

impl Header {
    pub fn line(&mut self, line: impl Display) -> &mut Self {
        self.text += &format!("{line}\n");
        self
    }

    pub fn comment(&mut self, text: &str) -> &mut Self {
        for line in wrapped(text) {
            self.line(format!("//{line}"));
        }
        self
    }

    /// A heading, with the module comment of `file` as its introduction.
    pub fn section(&mut self, title: &str, file: &str) -> &mut Self {
        let source = read(file);
        let introduction: String =
            source.lines().map_while(|line| line.strip_prefix("//!")).collect();
        self.heading(title, &introduction)
    }

    pub fn heading(&mut self, title: &str, introduction: &str) -> &mut Self {
        self.line(format!("\n/* {:=<1$}", format!("{title} "), WIDTH - 3));
        for line in wrapped(introduction) {
            self.line(format!(" *{line}"));
        }
        self.line(" */\n")
    }

    pub fn define(&mut self, name: &str, value: impl Display, meaning: &str) -> &mut Self {
        self.comment(meaning).line(format!("#define NROS_SAFETY_{name} {value}"))
    }

    pub fn typedef(&mut self, integer: &str, name: &str) -> &mut Self {
        self.declared.push(format!("nros_safety_{name}"));
        self.line(format!("typedef {integer} nros_safety_{name};"))
    }

    /// The structs of a bus's tables that `files` hold. They have tags, so that one can be declared first.
    pub fn tagged_structs(&mut self, files: &[&str]) -> &mut Self {
        let mut config = config();
        (config.style, config.export.item_types) = (Style::Tag, vec![ItemType::Structs]);
        config.export.include = vec!["RawBus".into(), "Layout".into()];
        self.line("").line(generate(config, &expand(files.iter().map(|file| read(file)))).trim())
    }

    /// The functions and C types in `files`, and a check of each opaque type's size.
    pub fn items(&mut self, files: &[&str]) -> &mut Self {
        let mut config = config();
        config.export.exclude.extend_from_slice(&self.declared);
        let source = expand(files.iter().map(|file| read(file)));
        for rest in source.split("pub struct nros_safety_").skip(1) {
            config.export.include.push(format!("nros_safety_{}", rest.split(' ').next().unwrap()));
        }

        let text = generate(config, &source);

        self.line("");
        let mut opaque_words = None;
        for line in text.trim().lines() {
            self.line(line);
            if let Some((words, name)) = opaque_words.take().zip(line.strip_prefix("} ")) {
                let name = name.trim_end_matches(';');
                self.line(format!("NROS_SAFETY_ASSERT_SIZE({name}, {});", 8 * words));
            }
            let words = line.trim().strip_prefix("uint64_t opaque[");
            opaque_words =
                words.map(|words| words.trim_end_matches("];").parse::<usize>().unwrap());
        }
        self
    }
}
