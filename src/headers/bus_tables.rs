//! The header that a generated bus is compiled with.

use crate::writer::Header;
use nros_safety::bus::{Slot, tables};

pub fn header() -> String {
    let mut h = Header::default();
    h.comment(
        "What `nros-safety generate` fills in. The library trusts these tables, so do not write \
        or change one by hand. Generated with cbindgen; do not edit.",
    );
    h.line("#ifndef NROS_SAFETY_BUS_TABLES_H\n#define NROS_SAFETY_BUS_TABLES_H\n");
    h.line("#include <nros_safety.h>\n\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n");
    h.define(
        "BUS_TABLES_VERSION",
        tables::VERSION,
        "Tables of another version must be generated again.",
    );
    h.define("BUS_RECEIVES", tables::RECEIVES, "In a row's direction.");
    h.define("BUS_SENDS", tables::SENDS, "In a row's direction.");

    h.line("").comment("The state of one channel.");
    h.line(format!("typedef struct {{\n    uint32_t opaque[{}];", size_of::<Slot>() / 4));
    h.line("} nros_safety_bus_slot;\n");
    h.comment("Each is an address, so a program links only the code and CRC tables that it names.");
    h.line("typedef struct nros_safety_bus_engine nros_safety_bus_engine;");
    for name in tables::ENGINE_NAMES {
        h.line(format!("extern const nros_safety_bus_engine {name};"));
    }
    h.line("typedef struct nros_safety_bus_extras nros_safety_bus_extras;");
    h.line("extern const nros_safety_bus_extras nros_safety_bus_groups_and_counts;");
    h.tagged_structs(&[
        "sequence/ring.rs",
        "sequence/counter.rs",
        "supervision/state_machine.rs",
        "wire/autosar/placement.rs",
        "wire/custom/places.rs",
        "wire/custom/mod.rs",
        "bus/table.rs",
        "bus/raw.rs",
    ]);
    h.line("\n#ifdef __cplusplus\n} /* extern \"C\" */\n#endif\n\n#endif");
    h.text
}
