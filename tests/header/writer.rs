//! Builds the header's text, a section at a time.

use std::{fmt::Display, fs, path::Path};

const WIDTH: usize = 100;

/// The C names of the types that Rust and C share.
const RENAMED: &[(&str, &str)] = &[
    ("Alert", "nros_safety_alert"),
    ("AutosarStatus", "nros_safety_autosar_status"),
    ("ChannelState", "nros_safety_channel_state"),
    ("CheckStatus", "nros_safety_check_status"),
    ("Event", "nros_safety_event"),
    ("Health", "nros_safety_health"),
    ("Hint", "nros_safety_hint"),
    ("Liveness", "nros_safety_liveness"),
    ("QueueStats", "nros_safety_queue_stats"),
    ("RateConfig", "nros_safety_rate_config"),
    ("Snapshot", "nros_safety_snapshot"),
    ("Status", "nros_safety_status"),
    ("Verdict", "nros_safety_verdict"),
    ("WorkerStats", "nros_safety_worker_stats"),
];

/// What is text in Rust's eyes, and must be `char` in C's.
const AS_TEXT: &[(&str, &str)] = &[
    ("const Topic *", "const char *"),
    ("Topic topic;", "char topic[NROS_SAFETY_MAX_TOPIC_LEN + 1];"),
    ("uint8_t text[224]", "char text[NROS_SAFETY_SENTENCE_CAPACITY]"),
    ("counts[32]", "counts[NROS_SAFETY_STATUS_SLOTS]"),
    ("millihertz[32]", "millihertz[NROS_SAFETY_STATUS_SLOTS]"),
];

#[derive(Default)]
pub struct Header {
    pub text: String,
    /// Types that an enum's constants have declared already.
    declared: Vec<String>,
}

fn read(file: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(file)).unwrap()
}

fn wrapped(text: &str) -> Vec<String> {
    let mut lines = vec![String::new()];
    for word in text.split_whitespace() {
        if lines.last().unwrap().len() + word.len() + 7 > WIDTH {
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
        self.line(format!("\n/* {:=<1$}", format!("{title} "), WIDTH - 3));
        for line in wrapped(&introduction) {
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

    /// The functions and C types in `files`, and a check of each opaque type's size.
    pub fn items(&mut self, files: &[&str]) -> &mut Self {
        let mut config = cbindgen::Config {
            language: cbindgen::Language::C,
            style: cbindgen::Style::Type,
            documentation_style: cbindgen::DocumentationStyle::C99,
            line_length: WIDTH,
            tab_width: 4,
            no_includes: true,
            usize_is_size_t: true,
            ..Default::default()
        };
        config.defines.insert("feature = std".into(), "NROS_SAFETY_HOSTED".into());
        use cbindgen::ItemType::{Functions, Structs, Typedefs};
        config.export.item_types = vec![Structs, Typedefs, Functions];
        config.export.rename = RENAMED.iter().map(|&(rust, c)| (rust.into(), c.into())).collect();
        config.export.exclude = self.declared.clone();
        // A shared type may be used by the functions of a later section only.
        config.export.include = RENAMED.iter().map(|&(rust, _)| rust.into()).collect();
        let source: String = files.iter().map(|file| read(file)).collect();
        for rest in source.split("pub struct nros_safety_").skip(1) {
            config.export.include.push(format!("nros_safety_{}", rest.split(' ').next().unwrap()));
        }

        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
        let builder = cbindgen::Builder::new().with_config(config);
        let builder = files.iter().fold(builder, |builder, file| builder.with_src(root.join(file)));
        let mut bytes = Vec::new();
        builder.generate().unwrap().write(&mut bytes);
        let text = AS_TEXT
            .iter()
            .fold(String::from_utf8(bytes).unwrap(), |text, (rust, c)| text.replace(rust, c));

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
