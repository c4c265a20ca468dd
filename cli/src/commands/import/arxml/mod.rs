//! ARXML of AUTOSAR 3 and 4, Classic and Adaptive.

mod adaptive;
mod classic;
mod coverage;
mod element;
mod model;
mod parties;
mod receivers;
mod routes;
mod settings;

use super::findings::Findings;
use super::source::{Meter, Source};
use crate::remark::Failure;
use model::Model;
use receivers::Receivers;

const ECUS: [&str; 2] = ["ECU-INSTANCE", "MACHINE-DESIGN"];

pub fn read(
    sources: &[&Source],
    ecu: Option<&str>,
    meter: &Meter,
    findings: &mut Findings,
) -> Result<(), Failure> {
    let mut documents = Vec::new();
    for source in sources {
        documents.push(model::parse(source)?);
        meter.advance(source.text.len());
    }
    let listed = [&ECUS[..], &classic::STARTS, &adaptive::STARTS, &[receivers::OVERRIDES]].concat();
    let model = Model::new(sources, &documents, &listed, meter)?;

    findings.ecus.extend(ECUS.iter().flat_map(|tag| model.all(tag)).map(|ecu| ecu.name().into()));
    let receivers = Receivers::new(ecu);
    classic::read(&model, &receivers, findings);
    adaptive::read(&model, &receivers, findings);
    receivers.note_unused(&model, findings);
    if !model.spend(0) {
        let text = "its references multiply far beyond those of any real system";
        return Err(Failure::new(sources[0].path, text));
    }
    Ok(())
}
