//! Builds the header's text, a section at a time.

use crate::expand::expand;
use std::{fmt::Display, fs, path::Path};

const WIDTH: usize = 100;

/// The C names of the types that Rust and C share.
const RENAMED: &[(&str, &str)] = &[
    ("Alert", "nros_safety_alert"),
    ("AutosarStatus", "nros_safety_autosar_status"),
    ("Change", "nros_safety_bus_change"),
    ("ChannelState", "nros_safety_channel_state"),
    ("CheckStatus", "nros_safety_check_status"),
    ("Counts", "nros_safety_bus_counts"),
    ("Event", "nros_safety_event"),
    ("Health", "nros_safety_health"),
    ("Hint", "nros_safety_hint"),
    ("Liveness", "nros_safety_liveness"),
    ("Outcome", "nros_safety_bus_outcome"),
    ("QueueStats", "nros_safety_queue_stats"),
    ("RateConfig", "nros_safety_rate_config"),
    ("ReportKind", "nros_safety_report_kind"),
    ("Request", "nros_safety_service_request"),
    ("Snapshot", "nros_safety_snapshot"),
    ("Status", "nros_safety_status"),
    ("Verdict", "nros_safety_verdict"),
    ("WorkerStats", "nros_safety_worker_stats"),
];

/// The same for a bus's tables.
const TABLES: &[(&str, &str)] = &[
    ("BitField", "nros_safety_bus_bit_field"),
    ("CounterRule", "nros_safety_bus_counter_rule"),
    ("Engine", "nros_safety_bus_engine"),
    ("Extras", "nros_safety_bus_extras"),
    ("Format", "nros_safety_bus_format"),
    ("Hash", "nros_safety_bus_hash"),
    ("Layout", "nros_safety_bus_layout"),
    ("Placement", "nros_safety_bus_placement"),
    ("Places", "nros_safety_bus_places"),
    ("RawBus", "nros_safety_bus"),
    ("Ring", "nros_safety_bus_ring"),
    ("Row", "nros_safety_bus_row"),
    ("Slot", "nros_safety_bus_slot"),
    ("StateLimits", "nros_safety_bus_state_limits"),
    ("StateRule", "nros_safety_bus_state_rule"),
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

fn config(style: cbindgen::Style) -> cbindgen::Config {
    let mut config = cbindgen::Config {
        language: cbindgen::Language::C,
        style,
        documentation_style: cbindgen::DocumentationStyle::C99,
        line_length: WIDTH,
        tab_width: 4,
        no_includes: true,
        usize_is_size_t: true,
        ..Default::default()
    };
    config.defines.insert("feature = std".into(), "NROS_SAFETY_HOSTED".into());
    let names = RENAMED.iter().chain(TABLES);
    config.export.rename = names.map(|&(rust, c)| (rust.into(), c.into())).collect();
    config
}

fn generate(config: cbindgen::Config, source: &str) -> String {
    // cbindgen reads only files, and each test has a thread of its own.
    let name = format!("header-{}-{:?}.rs", std::process::id(), std::thread::current().id());
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::write(&path, source).unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src(&path).generate();
    fs::remove_file(path).unwrap();
    let mut bytes = Vec::new();
    bindings.unwrap().write(&mut bytes);
    String::from_utf8(bytes).unwrap()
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

    /// The structs of a bus's tables that `files` hold. They have tags, so that one can be declared first.
    pub fn tagged_structs(&mut self, files: &[&str]) -> &mut Self {
        let mut config = config(cbindgen::Style::Tag);
        config.export.item_types = vec![cbindgen::ItemType::Structs];
        config.export.include = vec!["RawBus".into(), "Layout".into()];
        self.line("").line(generate(config, &expand(files.iter().map(|file| read(file)))).trim())
    }

    /// The functions and C types in `files`, and a check of each opaque type's size.
    pub fn items(&mut self, files: &[&str]) -> &mut Self {
        let mut config = config(cbindgen::Style::Type);
        use cbindgen::ItemType::{Functions, Structs, Typedefs};
        config.export.item_types = vec![Structs, Typedefs, Functions];
        config.export.exclude = self.declared.clone();
        // A shared type may be used by the functions of a later section only.
        config.export.include = RENAMED.iter().map(|&(rust, _)| rust.into()).collect();
        let source = expand(files.iter().map(|file| read(file)));
        for rest in source.split("pub struct nros_safety_").skip(1) {
            config.export.include.push(format!("nros_safety_{}", rest.split(' ').next().unwrap()));
        }

        let text =
            AS_TEXT.iter().fold(generate(config, &source), |text, (rust, c)| text.replace(rust, c));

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
