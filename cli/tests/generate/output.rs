//! The two files: how they are written, and what compilers make of them.

use crate::support::{BRAKE, Folder, Run, VERSION_1, file_of};
use std::fs;

pub const COMPILERS: [&str; 6] = [
    "gcc -std=c99",
    "clang -std=c99",
    "g++ -xc++ -std=c++14",
    "clang++ -xc++ -std=c++14",
    "arm-none-eabi-gcc -std=c99 -ffreestanding",
    "arm-none-eabi-gcc -xc++ -std=c++14 -ffreestanding",
];

fn files_in_out(folder: &Folder) -> usize {
    fs::read_dir(folder.path("out")).unwrap().count()
}

#[test]
fn every_compiler_takes_it_without_a_warning_and_exports_only_the_bus() {
    let folder = Folder::new();
    folder.generate(VERSION_1).succeeded();
    for compiler in COMPILERS {
        Run::of(folder.compiler(compiler).args(["-c", "out/cars.c"])).succeeded();
        let exported = Run::of(folder.command("nm").args(["-gj", "--defined-only", "cars.o"]));
        assert_eq!(exported.stdout, "cars\n", "{compiler}");
        let object = fs::read(folder.path("cars.o")).unwrap();
        assert!(
            !object.windows(9).any(|bytes| bytes == b"NibbleSum"),
            "an unused name takes flash"
        );
    }
}

#[test]
fn it_does_not_compile_with_the_wrong_library() {
    let folder = Folder::new();
    folder.generate(BRAKE).succeeded();
    let errors = |flag| Run::of(folder.compiler("cc -fsyntax-only out/cars.c").arg(flag)).stderr;
    assert!(errors("-UNROS_SAFETY_E2E").contains("cars.h needs NROS_SAFETY_E2E"));
    fs::create_dir(folder.path("out/nros_safety")).unwrap();
    folder.write("out/nros_safety/bus_tables.h", "#define NROS_SAFETY_BUS_TABLES_VERSION 0\n");
    assert!(errors("-w").contains("run nros-safety generate again"));
}

#[test]
fn equal_things_are_stated_once_and_extras_only_when_needed() {
    let folder = Folder::new();
    let crc = "checksum = 'crc8'; polynomial = 7";
    let list = format!("profile = 22; data_id_list = {:?}", [1; 16]);
    let file = file_of([crc, crc, &format!("{crc}; constant = 1"), &list, &list]);
    folder.generate(&file).succeeded();
    let source = folder.read("out/cars.c");
    let count = |start: &str| source.matches(&format!("\nstatic const {start}")).count();
    assert_eq!(count("uint8_t cars_crc8_table"), 1);
    assert_eq!(count("uint8_t cars_data_id_list"), 1);
    assert_eq!(count("struct nros_safety_bus_layout"), 2);
    assert_eq!(count("struct nros_safety_bus_format"), 2);
    assert!(!source.contains("_counts"));
    folder.generate(format!("counts = true\n{file}")).succeeded();
    assert!(folder.read("out/cars.c").contains("&nros_safety_bus_groups_and_counts"));
}

#[test]
fn the_output_does_not_depend_on_where_the_files_lie() {
    let folder = Folder::new();
    folder.generate(VERSION_1).succeeded();
    let [file, out] = ["cars.toml", "deep/er"].map(|name| folder.path(name).display().to_string());
    assert_eq!(
        folder.nros_safety(&["generate", &file, "--out", &out, "--quiet"]).succeeded().stdout,
        ""
    );
    for name in ["cars.h", "cars.c"] {
        assert_eq!(folder.read(&format!("out/{name}")), folder.read(&format!("deep/er/{name}")));
    }
}

#[test]
fn a_failure_leaves_the_old_files() {
    let (folder, changed) = (Folder::new(), BRAKE.replace("0x123\n", "0x124\n"));
    folder.generate(BRAKE).succeeded();
    let header = folder.read("out/cars.h");
    let assert_fails = |file: &str, message: &str| {
        let run = folder.generate(file);
        assert!(run.code == Some(2) && run.stderr.contains(message), "{run:?}");
        assert_eq!((folder.read("out/cars.h"), files_in_out(&folder)), (header.clone(), 2));
    };
    assert_fails(&format!("{changed}zzz = 1"), "unknown key");
    folder.write("out/cars.c", "int mine;");
    assert_fails(&changed, "will not replace it");
    fs::remove_file(folder.path("out/cars.c")).unwrap();
    fs::create_dir(folder.path("out/cars.c")).unwrap();
    assert_fails(&changed, "out/cars.c: error: cannot write it");

    fs::remove_dir(folder.path("out/cars.c")).unwrap();
    folder.generate(changed).succeeded();
    assert!(folder.read("out/cars.h").contains("0x124U") && files_in_out(&folder) == 2);
}

#[test]
fn a_disk_that_fills_between_the_two_files_leaves_the_old_pair() {
    let folder = Folder::new();
    folder.generate(BRAKE).succeeded();
    let pair = || [folder.read("out/cars.h"), folder.read("out/cars.c")];
    let old = pair();
    folder.write("cars.toml", file_of(["checksum = 'crc16'; polynomial = 0x1021"]));
    // Four blocks of 512 bytes hold the header, but not the CRC's table.
    let script = "trap '' XFSZ; ulimit -f 4; exec \"$0\" generate cars.toml --out out";
    let run = Run::of(folder.command("sh").args(["-c", script, env!("CARGO_BIN_EXE_nros-safety")]));
    assert!(
        run.code == Some(2) && run.stderr.contains("cars.c: error: cannot write it"),
        "{run:?}"
    );
    assert_eq!((pair(), files_in_out(&folder)), (old, 2));
}

#[test]
fn help_and_version() {
    let folder = Folder::new();
    let version = folder.nros_safety(&["--version"]).succeeded().stdout;
    assert_eq!(version.trim(), concat!("nros-safety ", env!("CARGO_PKG_VERSION")));
    assert_eq!(folder.nros_safety(&["generate", "cars.toml"]).code, Some(2));

    let help = folder.nros_safety(&["generate", "--help"]).succeeded().stdout;
    let example = &help[help.find("version = 1").unwrap()..help.find("docs/").unwrap()];
    assert_eq!(folder.generate(example).succeeded().stderr, "");
}

#[test]
fn a_mirror_swaps_sending_and_receiving() {
    let folder = Folder::new();
    let channel = |direction| format!("profile = 5; direction = '{direction}'");
    folder.generate(file_of(["receive", "send", "both"].map(channel))).succeeded();
    let swapped = folder.read("out/cars.c");
    folder.generate(file_of(["send", "receive", "both"].map(channel))).succeeded();
    assert_ne!(folder.read("out/cars.c"), swapped);
    folder.nros_safety(&["generate", "cars.toml", "--out", "out", "--mirror"]).succeeded();
    assert_eq!(folder.read("out/cars.c"), swapped);
}
