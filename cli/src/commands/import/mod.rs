//! `nros-safety import`: a channel file from ARXML, DBC or vsomeip's JSON. See docs/import.md.

mod arxml;
mod dbc;
mod findings;
mod layout;
mod naming;
mod output;
mod selection;
mod source;
mod vsomeip;

use super::new_file::{self, NewFile};
use crate::remark::{self, Failure};
use findings::Findings;
use selection::BusChoice;
use source::{Format, Meter, Source};
use std::path::PathBuf;

const EXAMPLE: &str = "\
Examples:
  nros-safety import system.arxml --out cars.toml
  nros-safety import extract/*.arxml --ecu Brake --bus Chassis --out brake.toml
  nros-safety import body.dbc chassis.dbc --bus body=can0 --bus chassis=can1 --out cars.toml
  nros-safety import vsomeip.json --out services.toml

It reads END-TO-END-PROTECTION and E2E transformers from ARXML 3 and 4, for CAN and SOME/IP, the
E2E attributes of a DBC, and the e2e section of vsomeip's JSON. A protected message that cannot
become a channel is listed with the cause, here and at the end of the file. What had to be
assumed is in each channel's key `unconfirmed`. docs/import.md has the rules.

The exit status is 0 if a file was written. After an error, or if there is no channel to write,
nothing is written and the exit status is 2.";

/// Make a channel file from ARXML, DBC attributes or vsomeip's JSON
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Arguments {
    /// The descriptions. The content decides each one's format, and ARXML files may refer to each other
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The channel file to write
    #[arg(short, long, value_name = "CHANNELS")]
    out: PathBuf,
    /// Take only what this ECU or node sends and receives, with its directions and its limits
    #[arg(long, value_name = "NAME")]
    ecu: Option<String>,
    /// Take only this cluster or DBC network, or "someip". INTERFACE is its name in captures. May be repeated
    #[arg(long, value_name = "NAME[=INTERFACE]")]
    bus: Vec<BusChoice>,
    /// Write nothing if there is a warning or an unconfirmed channel
    #[arg(long)]
    strict: bool,
    /// Replace the channel file if it exists
    #[arg(short, long)]
    force: bool,
    /// Print only warnings and errors
    #[arg(short, long)]
    quiet: bool,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let Arguments { files, out, .. } = arguments;
    if files.iter().any(|file| new_file::is_same(file, out)) {
        return Err(Failure::new(out, "this is one of the files to import; choose another --out"));
    }
    NewFile::check(out, arguments.force)?;
    let ecu = arguments.ecu.as_deref();
    let mut findings = source::with_progress(files, |sources, meter| find(sources, ecu, meter))?;
    if let Err(text) = selection::apply(&mut findings, ecu, &arguments.bus) {
        // They may say why a bus has no channel.
        output::warn(&findings, files);
        return Err(Failure::new(&files[0], text));
    }
    naming::make_unique(&mut findings.channels);

    let file = output::draft(&mut findings, arguments)?;
    output::warn(&findings, files);
    let Some(file) = file else {
        let text = match (findings.omissions.len(), findings.unchosen.len()) {
            (0, 0) => "the files declare no end-to-end protection",
            (0, _) => "--ecu and --bus leave no protected message",
            _ => "no protected message could be carried over",
        };
        return Err(Failure::new(out, format!("{text}, so nothing is written")));
    };
    if arguments.strict {
        let doubtful = findings.channels.iter().filter(|channel| !channel.doubts.is_empty());
        let doubts: Vec<_> = doubtful.map(output::doubt).collect();
        if doubts.len() + findings.omissions.len() + findings.notes.len() > 0 {
            remark::warn(out, doubts);
            return Err(Failure::new(out, "with --strict, these warnings are errors"));
        }
    }
    file.finish()?;
    if !arguments.quiet {
        // The job is done, whether or not anybody still reads.
        _ = output::summarize(&findings, out, &mut std::io::stdout().lock());
    }
    Ok(())
}

fn find(sources: &[Source], ecu: Option<&str>, meter: &Meter) -> Result<Findings, Failure> {
    let of = |format| sources.iter().filter(|source| source.format == format).collect::<Vec<_>>();
    let mut findings = Findings::default();
    arxml::read(&of(Format::Arxml), ecu, meter, &mut findings)?;
    for source in of(Format::Dbc) {
        dbc::read(source, &mut findings)?;
        meter.advance(2 * source.text.len());
    }
    vsomeip::read(&of(Format::Json), ecu, &mut findings)?;
    Ok(findings)
}
