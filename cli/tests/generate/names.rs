//! Names stay text, whatever they contain.

use crate::output::COMPILERS;
use crate::support::{BRAKE, Folder, ROOT, Run, file_of};

const HOSTILE: &[&str] = &[
    "*/ int broken; /*",
    "\"quoted\" 'too'",
    "backslash\\",
    "trigraph??/",
    "??=??(",
    "two\nlines\r#error",
    "nul\u{0}7",
    "Zündung",
    "制动",
    "转向",
    "\u{202e}bidi",
    "\u{1b}[2J\u{9b}",
    "%s%n",
    "int",
    "1st",
    " ",
    "a b",
    "a-b",
    "A_B",
    "aB",
    "a_b_2",
    "channel",
    "channel count",
    "\\u0041",
];

fn hostile_file() -> String {
    let file = file_of((0..HOSTILE.len()).map(|n| format!("profile = 5; unconfirmed = \"C{n}\"")));
    HOSTILE.iter().enumerate().fold(file, |file, (n, name)| {
        let escaped: String = name.chars().map(|c| format!("\\U{:08X}", c as u32)).collect();
        file.replace(&format!("\"C{n}\""), &format!("\"{escaped}\""))
    })
}

fn is_only_text(text: &str) -> bool {
    text.chars().all(|c| c == '\n' || !c.is_control() && c != '\u{202e}')
}

#[test]
fn hostile_names_come_back_from_c_byte_for_byte() {
    let folder = Folder::new();
    let run = folder.generate(hostile_file()).succeeded();
    assert!(is_only_text(&run.stdout) && is_only_text(&run.stderr));
    assert!(run.stderr.contains("its constants start with CARS_A_B_3"));

    let lens: Vec<_> = HOSTILE.iter().map(|name| name.len().to_string()).collect();
    let program = format!(
        "#include \"cars.h\"
        #include <stdio.h>
        static const char *const names[CARS_CHANNEL_COUNT] = CARS_CHANNEL_NAMES;
        static const size_t lens[] = {{{}}};
        int main(void) {{
            for (size_t n = 0; n < CARS_CHANNEL_COUNT; n++) fwrite(names[n], 1, lens[n], stdout);
            return 0;
        }}\n",
        lens.join(", ")
    );
    assert_eq!(folder.run_c(&program, ""), HOSTILE.concat());
    for compiler in COMPILERS {
        Run::of(folder.compiler(compiler).args(["-fsyntax-only", "main.c", "out/cars.c"]))
            .succeeded();
    }
}

#[test]
fn errors_show_control_characters_as_escapes() {
    for mistake in ["\"\\u001b[2J\" = 1", "direction = '\u{9b}2J'", "\u{1b}[2J"] {
        let run = Folder::new().generate(format!("{BRAKE}{mistake}"));
        assert!(
            run.code == Some(2) && is_only_text(&run.stderr) && run.stderr.contains("\\u{"),
            "{run:?}"
        );
    }
}

#[test]
fn the_command_and_cmake_make_the_same_identifier_of_a_files_name() {
    let folder = Folder::new();
    let script = format!(
        "include({ROOT}/cmake/generate.cmake)\nnros_safety_bus_name(name \"${{file}}\")\nmessage(\"${{name}}\")"
    );
    folder.write("name.cmake", script);
    for (stem, name) in [
        ("Body CAN-2.v1", "Body_CAN_2_v1"),
        ("2024", "bus_2024"),
        ("class", "bus_class"),
        ("stdint", "bus_stdint"),
        ("uint8_t", "bus_uint8_t"),
        ("NULL", "bus_NULL"),
        ("nros_safety", "bus_nros_safety"),
        ("总线\n", "bus"),
    ] {
        let file = format!("{stem}.toml");
        folder.write(&file, BRAKE);
        folder.nros_safety(&["generate", &file, "--out", "out"]).succeeded();
        Run::of(folder.compiler("c++ -xc++ -fsyntax-only").arg(format!("out/{name}.c")))
            .succeeded();
        let cmake =
            Run::of(folder.command("cmake").args([&format!("-Dfile={file}"), "-P", "name.cmake"]));
        assert_eq!(cmake.stderr.trim(), name);
    }
}

#[test]
fn a_given_name_is_taken_as_it_is_or_refused() {
    let folder = Folder::new();
    folder.write("cars.toml", BRAKE);
    let named =
        |name| folder.nros_safety(&["generate", "cars.toml", "--out", "out", "--name", name]);
    for (name, suggestion) in [("../up", "such as up"), ("int", "such as bus_int")] {
        let run = named(name);
        assert!(run.code == Some(2) && run.stderr.contains(suggestion), "{run:?}");
    }
    named("body").succeeded();
    assert!(folder.read("out/body.h").contains("#define BODY_BRAKE_ID 0x123U"));
}
