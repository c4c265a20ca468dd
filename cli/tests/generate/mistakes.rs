//! Each mistake is reported with its line, its key and what is allowed, and nothing is written.

use crate::support::{BRAKE, Folder, VERSION_1, file_of};

#[track_caller]
fn errors(file: impl AsRef<[u8]>) -> String {
    let folder = Folder::new();
    let run = folder.generate(file);
    assert_eq!((run.code, run.stdout.as_str()), (Some(2), ""), "{}", run.stderr);
    assert!(!folder.path("out").exists());
    run.stderr
}

/// The file has one error, on the line that starts with `!`.
#[track_caller]
fn assert_refused(file: &str, message: &str) {
    let line = file.lines().position(|line| line.starts_with('!')).unwrap() + 1;
    let errors = errors(file.replace('!', ""));
    let is_as_expected =
        errors.starts_with(&format!("cars.toml:{line}: error: ")) && errors.contains(message);
    assert!(
        is_as_expected && errors.lines().count() == 1,
        "{file}\nwanted: {message}\ngot: {errors}"
    );
}

/// Each line has a channel's keys, an arrow and the message. A missing key is reported at the table.
#[track_caller]
fn assert_each_refused(common_keys: &str, cases: &str) {
    for case in cases.trim().lines() {
        let (keys, message) = case.trim().split_once(" => ").unwrap();
        let file = file_of([format!("{common_keys}; {keys}")]);
        let table = if keys.contains('!') { "[[channel]]" } else { "![[channel]]" };
        assert_refused(&file.replace("[[channel]]", table), message);
    }
}

#[test]
fn keys_and_values_of_any_channel() {
    assert_each_refused(
        "profile = '5'",
        r#"
        !lenght = 8 => unknown key "lenght"; did you mean length?
        !period = 8 => did you mean period_ms?
        !dlc = 8 => did you mean length?
        !zzz = 8 => the keys here are name, can_id,
        !counts = true => it belongs at the top of the file
        !min_ok_init = 3 => it belongs in a channel's state_machine table
        length = 8; !LENGTH = 8 => length is set on line 9 already
        !length = "8" => length is "8", but must be a number of bytes from 1 to 64, without quotes
        !length = 0 => length is 0, but must be a number of bytes from 1 to 64
        !length = 128 => if that is 128 bits, write 16
        !period_ms = 2.5 => period_ms is 2.5, but must be a whole number from 0 to 65535
        !period_ms = -1 => period_ms is -1, but
        !data_id = 0x100000000 => must be a whole number from 0 to 0xFFFFFFFF
        !direction = "rx" => must be "both", "send" or "receive"
        !extended = 2 => extended is 2, but must be true or false
        !bytes = [5, 2] => must be [first, last]
        !bytes = [0, 8] => bytes must lie within the frame's bytes 0 to 7
        !period_ms = 65535 => at most 65534 does
        !bytes = [2, 8] => bytes must lie within the frame's bytes 0 to 7
        !padded_length = 6 => padded_length is 6, but must be from the length, 8, to 64
        !timeout_ms = 10 => timeout_ms is 10, but must be above period_ms, which is 10
        !period_ms = 30000 => set a timeout_ms
        !first_timeout_ms = 20 => first_timeout_ms is 20, but must be at least the timeout
        period_ms = 0; !first_timeout_ms = 20 => first_timeout_ms needs period_ms or timeout_ms
        !state_machine = "on" => must be true, false or a table
        !state_machine = { window_size_valid = 17 } => must be a whole number from 0 to 16
        !state_machine = { min_ok_vaild = 1 } => did you mean min_ok_valid?
        [channel.state_machine]; !min_ok_valid = 0 => min_ok_valid is 0, but must be at least 1
        [channel.state_machine]; !min_ok_init = 2 => must be at least min_ok_valid (3)
        [channel.state_machine]; !min_ok_invalid = 2 => must be at least min_ok_init (3)
        [channel.state_machine]; !max_error_init = 2 => must be at most max_error_valid (1)
        [channel.state_machine]; !max_error_invalid = 2 => must be at most max_error_init (1)
        [channel.state_machine]; !window_size_valid = 3 => max_error_valid (4) to 16
        [channel.state_machine]; !window_size_init = 6 => to window_size_valid (5)
        [channel.state_machine]; !window_size_invalid = 3 => window_size_invalid is 3
        "#,
    );
}

#[test]
fn profiles() {
    assert_each_refused(
        "",
        r#"
        extended = true => profile is missing
        !profile = "3" => profile is "3", but must be one of 1, 2, 4, 4m,
        profile = 1; !length = 64 => profile 1 takes 2 to 30; if that is 64 bits, write 8
        profile = 4; !length = 8 => length gives 8 bytes, but profile 4 takes 12 to 64
        profile = 5; !bytes = [0, 1] => bytes gives 2 bytes, but profile 5 takes 3 to 64
        profile = 5; !polynomial = 0x1D => polynomial belongs to a custom layout
        profile = 5; !checksum = "xor" => checksum belongs to a custom layout
        profile = 5; !data_id = 0x10000 => must be at most 0xFFFF in profile 5
        profile = 1; data_id_mode = "nibble"; !data_id = 0x1000 => must be at most 0xFFF in mode
        profile = 11; !data_id_mode = "alt" => must be "both" or "nibble" in profile 11
        profile = 5; !data_id_mode = "low" => data_id_mode is only for profiles 1 and 11
        profile = 2 => data_id_list is missing
        profile = 22; !data_id_list = [0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0] => data_id_list is all zeros
        profile = 2; !data_id_list = [1, 2] => must have 16 entries, one for each counter value, but has 2
        profile = 2; !data_id_list = [256] => whole numbers from 0 to 0xFF
        profile = 2; data_id_list = [1,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0]; !data_id = 1 => data_id is not used
        profile = 5; !data_id_list = [1] => data_id_list is only for profiles 2 and 22
        profile = 5; !offset_bits = 2 => must be a multiple of 8 from 0 to 40
        profile = 1; crc_offset_bits = 0; !counter_offset_bits = 0 => overlaps the CRC
        profile = 1; crc_offset_bits = 8; !counter_offset_bits = 12 => not overlap the CRC in byte 1
        profile = 1; crc_offset_bits = 56 => counter_offset_bits is missing
        profile = 1; !crc_offset_bits = 64; counter_offset_bits = 0 => a multiple of 8 below 64
        profile = 1; data_id_mode = "nibble"; counter_offset_bits = 8; !data_id_nibble_offset_bits = 8 => or the counter at bit 8
        profile = 5; !counter_offset_bits = 8 => is only for profiles 1 and 11
        profile = 6; length = 8; !max_len = 8 => max_len stands in the place of length
        profile = 6; !min_len = 9; max_len = 8 => must be at most max_len (8)
        profile = 5; !min_len = 6; max_len = 8 => profile 5 has one length
        profile = 6; max_len = 8; !bytes = [0, 5] => bytes needs length
        profile = 6; max_len = 8; !padded_length = 12 => only for a frame of one length
        profile = 1; !max_delta_counter = 15 => must be at most 14 in profile 1
        profile = 1; !max_no_new_or_repeated_data = 15 => must be at most 14
        profile = 5; !max_no_new_or_repeated_data = 1 => is only for profiles 1 and 2
        profile = 5; !sync_counter_init = 1 => is only for profiles 1 and 2
        profile = 5; !before_release_4_2 = true => is only for profiles 1 and 2
        profile = 5; !invert_crc = true => is only for profiles 1 and 11
        profile = 5; !source_id = 1 => is only for profiles 4m
        profile = 5; !message_type = "response" => is only for profiles 4m
        profile = "4m"; length = 16; !message_result = "error" => unless message_type is "response"
        profile = 5; !someip = true => someip does not apply to CAN frames
        "#,
    );
}

#[test]
fn network_channels() {
    let cases = r#"
        service_id = 1; profile = 4 => method_id is missing
        method_id = 1; profile = 4 => service_id is missing
        service_id = 1; method_id = 1 => profile is missing
        service_id = 1; method_id = 1; profile = 5 => length is missing
        service_id = 1; !event_id = 1; profile = 4 => did you mean method_id?
        !service_id = 0xFFFF; method_id = 0x8100; profile = 4 => belongs to service discovery
        service_id = 1; method_id = 1; profile = 4; !offset_bits = 0 => a multiple of 8 from 64 to
        service_id = 1; method_id = 1; profile = 4; !length = 16 => must count 8 bytes of SOME/IP's header
        service_id = 1; method_id = 1; profile = 4; !max_len = 5000 => profile 4 takes 12 to 4096
        service_id = 1; method_id = 1; profile = 4; !bytes = [0, 5] => bytes does not apply to SOME/IP
        service_id = 1; method_id = 1; !checksum = "xor" => checksum does not apply to SOME/IP
        service_id = 1; method_id = 1; profile = 4; !source_id = 2 => is only for profiles 4m
        service_id = 1; method_id = 0x8001; !profile = "4m" => leave out the m
        service_id = 1; method_id = 0x8001; profile = 4; !message_type = "request" => is only for methods
        service_id = 1; method_id = 1; profile = 4; period_ms = 10; !timeout_ms = 5 => must be above period_ms
        can_id = 1; !method_id = 1; profile = 5; length = 8 => method_id does not apply to CAN frames
        can_id = 1; !profile = "frame"; length = 20 => takes udp_port in the place of can_id
        profile = "frame" => udp_port is missing
        udp_port = 7400; !profile = 4 => must be "frame" in a channel with udp_port
        udp_port = 7400; profile = "frame"; !data_id = 0x10000 => at most 0xFFFF in the frame
        udp_port = 7400; profile = "frame"; !offset_bits = 8 => does not apply to frames over UDP
        udp_port = 7400; profile = "frame"; !max_len = 10 => more than the header's 18 bytes
        udp_port = 7400; profile = "frame"; !min_len = 40; max_len = 30 => at most max_len (30)
        udp_port = 1; profile = "frame"; [[channel]]; name = "B"; !udp_port = 1; profile = "frame" => another port or another data_id
        service_id = 1; method_id = 2; profile = 4; [[channel]]; name = "B"; service_id = 1; !method_id = 2; profile = 7 => the other message_type
        service_id = 1; !method_id = 2; profile = 7; message_type = "response"; max_len = 100000 => need a channel for its requests
        service_id = 1; method_id = 2; profile = 4; [[channel]]; name = "B"; service_id = 1; !method_id = 2; profile = 7; message_type = "response" => with the same profile
        service_id = 1; method_id = 2; !profile = 4; someip_coverage = "from_payload" => nothing under its CRC would tie a response to its call
        service_id = 1; method_id = 2; !profile = "vsomeip_crc32" => nothing under its CRC would tie a response to its call
        service_id = 1; method_id = 0x8002; profile = "vsomeip_crc32"; !data_id = 1 => profile vsomeip_crc32 has none
        can_id = 1; length = 8; !profile = "vsomeip_5" => takes service_id and method_id in the place of can_id
        can_id = 1; length = 8; profile = 5; !interface_version = 1 => interface_version does not apply to CAN
        !udp_port = 1; profile = "FRAME"; source_id = 3; max_age_ms = 50; length = 1000 => generate takes only CAN and SOME/IP channels
    "#;
    for case in cases.trim().lines() {
        let (keys, message) = case.trim().split_once(" => ").unwrap();
        let mark = if keys.contains('!') { "" } else { "!" };
        let keys = keys.replace("; ", "\n");
        assert_refused(&format!("version = 1\n{mark}[[channel]]\nname = 'A'\n{keys}"), message);
    }
}

#[test]
fn custom_layouts() {
    assert_each_refused(
        "",
        r#"
        !checksum = "crc32" => must be "crc8", "crc16", "xor",
        checksum = "xor"; !data_id = 1 => data_id belongs to a named profile
        checksum = "crc8" => polynomial is missing
        checksum = "crc8"; !polynomial = 0x11D => leave out the top bit
        checksum = "crc8"; !polynomial = 0 => must be odd
        checksum = "crc16"; !polynomial = 0x8408 => set reflected = true
        checksum = "sum"; !polynomial = 7 => polynomial is only for the checksums
        checksum = "sum"; !crc_start = 7 => crc_start is only for the checksums
        checksum = "sum"; !prepended = [7] => prepended is only for the checksums
        checksum = "sum"; !appended = [7] => appended is only for the checksums
        checksum = "crc8"; polynomial = 7; !crc_start = 0x100 => must be at most 0xFF
        checksum = "crc8"; polynomial = 7; !appended = [1, 2, 3, 4, 5] => at most 4 bytes
        checksum = "xor"; !checksum_big_endian = true => is only for the checksum "crc16"
        checksum = "xor"; !checksum_offset_bits = 7 => must be a multiple of 8
        checksum = "nibble_sum"; bytes = [0, 1]; !checksum_offset_bits = 16 => the covered bits 0 to 15
        checksum = "xor"; !bytes = [0, 0] => must hold more than the checksum
        checksum = "xor"; !bytes = [0, 8] => must lie within the frame's bytes 0 to 7
        checksum = "nibble_sum"; !constant = 16 => must be at most 0xF
        checksum = "xor"; !constants = [1, 2] => constants needs a counter
        checksum = "xor"; constant = 1; !constants = [1, 2] => give only one of them
        checksum = "xor"; counter_bits = 2; counter_offset_bits = 8; !constants = [1] => must have 4 entries
        checksum = "xor"; !counter_bits = 1 => counter_bits must be from 2 to 8
        checksum = "xor"; counter_bits = 4; !counter_offset_bits = 6 => not overlap the checksum in bits 0 to 7
        checksum = "none"; counter_bits = 2; !counter_modulus = 5 => must be from 2 to 4
        checksum = "none"; counter_bits = 2; !counter_step = 4 => below the counter's modulus, 4
        checksum = "none"; counter_bits = 4; counter_step = 2; !max_delta_counter = 8 => below the 8 values
        "#,
    );
}

#[test]
fn the_file_as_a_whole() {
    for (old, new, message) in [
        ("version = 1", "!version = 2\nsomething_new = 1", "reads only up to version 1"),
        ("version = 1", "!version = '1'", "version is '1', but must be 1, without quotes"),
        ("version = 1", "!", "version is missing"),
        ("version = 1", "!Body bus\nversion = 1", "needs a # in front"),
        ("version = 1", "!version =\u{a0}1", "use plain spaces"),
        ("[[channel]]", "![channel]", "in double brackets"),
        ("[[channel]]\nname = \"Brake\"", "![[channel]]", "name is missing"),
        ("name = \"Brake\"", "!name = ''", "text in quotes, of 1 to 255 bytes"),
        ("can_id = 0x123", "!can_id = 0x20000000", "from 0 to 0x1FFFFFFF"),
        ("can_id = 0x123", "!can_id = 0x80000123", "write 0x123 and extended = true"),
        ("can_id = 0x123", "!can_id = 0123", "starts with 0x"),
        ("can_id = 0x123", "can_id = 0x800\n!extended = false", "above 0x7FF is extended"),
        ("length = 8", "length = 8\n!length = 6", "duplicate key"),
        ("[[channel]]", "[defaults]\n!data_id = 1\n[[channel]]", "data_id has no default"),
        ("[[channel]]", "[defaults]\n!polynomial = 7\n[[channel]]", "needs profile or checksum"),
        ("[[channel]]", "[defaults]\n!timeout_ms = 5\n[[channel]]", "\"Brake\": timeout_ms is 5"),
    ] {
        assert_refused(&BRAKE.replace(old, new), message);
    }
    assert_refused("!version = 1", "there is no channel");
}

#[test]
fn repeated_names_and_ids() {
    let second = |keys: &str| format!("{BRAKE}[[channel]]\n{}", keys.replace("; ", "\n"));
    let name = second("!name = 'Brake'; can_id = 1; length = 8; profile = 5");
    assert_refused(&name, "name \"Brake\" is used on line 3 too");
    for (keys, message) in [
        ("length = 8", "can_id 0x123 is also that of \"Brake\" on line 4; give it another ID"),
        ("length = 8; bytes = [4, 7]", "their bytes overlap"),
        ("length = 12; bytes = [8, 11]", "need the same length"),
        ("length = 8; bytes = [4, 7]; direction = 'send'", "need the same direction"),
    ] {
        assert_refused(
            &second(&format!("name = 'B'; !can_id = 0x123; profile = 5; {keys}")),
            message,
        );
    }

    let one_frame = |groups: Vec<String>| {
        let last = format!("!can_id = {}\n", groups.len() - 1);
        let file = file_of(&groups).replace(&last[1..], &last);
        (1..groups.len())
            .fold(file, |file, n| file.replace(&format!("can_id = {n}\n"), "can_id = 0\n"))
    };
    let nine =
        (0..9).map(|n| format!("length = 20; profile = 11; bytes = [{}, {}]", 2 * n, 2 * n + 1));
    assert_refused(&one_frame(nine.collect()), "at most 8 channels can share a frame");
    let circle = (0..3).map(|n| {
        format!("checksum = 'xor'; bytes = [{n}, {n}]; checksum_offset_bits = {}", (n + 1) % 3 * 8)
    });
    assert_refused(&one_frame(circle.collect()), "in any order");
}

#[test]
fn all_mistakes_are_reported_at_once_in_the_order_of_their_lines() {
    let file = file_of(["profile = 3; lenght = 8", "profile = 5", "profile = 2"]);
    let errors = errors(file);
    let lines: Vec<_> = errors.lines().map(|error| error.split(':').nth(1).unwrap()).collect();
    assert_eq!(lines, ["8", "9", "14"]);
}

#[test]
fn files_that_are_too_large_or_no_text() {
    assert!(errors(format!("{BRAKE}#{}", " ".repeat(4 << 20))).contains("at most 4 MiB"));
    assert!(errors(file_of(vec!["profile = 5"; 4097])).contains("at most 4096"));
    assert!(
        errors([BRAKE.as_bytes(), b"# Z\xfcndung"].concat())
            .contains(":9: error: this is not UTF-8")
    );
    assert!(errors(format!("a = {}", "[".repeat(100_000))).contains("is not TOML"));
    assert!(errors(file_of(vec!["zzz = 1"; 150])).ends_with("50 more errors not shown\n"));
    let run = Folder::new().nros_safety(&["generate", "absent.toml", "--out", "out"]);
    assert!(run.code == Some(2) && run.stderr.starts_with("absent.toml: error: cannot read it"));
}

#[test]
fn no_mutation_of_a_file_makes_the_command_panic() {
    let values = [
        "0",
        "1",
        "3",
        "8",
        "15",
        "16",
        "63",
        "64",
        "255",
        "511",
        "65535",
        "0xFFFFFFFF",
        "true",
        "[]",
        "[0, 0]",
        "[7, 63]",
        "{}",
        "'none'",
        "'alt'",
        "'7m'",
    ];
    let (folder, mut accepted) = (Folder::new(), 0);
    for seed in 0..500 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut lines: Vec<Vec<u8>> = VERSION_1.lines().map(Vec::from).collect();
        for _ in 0..rng.usize(1..=3) {
            let (at, other) = (rng.usize(..lines.len()), rng.usize(..lines.len()));
            let key = lines[at].split(|&byte| byte == b'=').next().unwrap().to_vec();
            match rng.u8(..8) {
                0 => lines[at].clear(),
                1 => lines[at].insert(rng.usize(..=key.len()), rng.u8(..)),
                2 | 3 => lines.swap(at, other),
                _ => lines[at] = [&key[..], b"= ", rng.choice(values).unwrap().as_bytes()].concat(),
            }
        }
        let run = folder.generate(lines.join(&b'\n'));
        accepted += usize::from(run.code == Some(0));
        assert!(matches!(run.code, Some(0 | 2)), "seed {seed}: {}", run.stderr);
        assert!(!run.stderr.contains("cannot work"), "seed {seed} names no key: {}", run.stderr);
    }
    assert!(accepted >= 25, "only {accepted} files got as far as the generator");
}
