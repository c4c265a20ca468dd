//! Several ARXML files as one model, in which references lead both ways.

use super::element::Element;
use crate::commands::import::source::{Meter, Source};
use crate::remark::Failure;
use crate::words::excerpt;
use roxmltree::{Document, Node, ParsingOptions};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;

const MOST_DEPTH: usize = 256;
const MOST_NODES: u32 = 80_000_000;
/// References can multiply the work without end. This keeps it in proportion to the files.
const STEPS_PER_NODE: usize = 40;
const STEPS_AT_LEAST: usize = 5_000_000;
/// How often one reference base may rest on another.
const MOST_BASES: usize = 4;

/// Stands for a path of short names. The root is 0.
pub type PathId = u32;

/// A file's number and one of its nodes.
pub type Place<'a> = (usize, Node<'a, 'a>);

pub struct Model<'a> {
    pub sources: &'a [&'a Source<'a>],
    /// For each node of each file, the path of the nearest element that has a name.
    paths: Vec<Vec<PathId>>,
    names: HashMap<(PathId, &'a str), PathId>,
    /// For each path its element, once for every file that has a part of it.
    parts: Vec<Vec<Place<'a>>>,
    referrers: HashMap<(PathId, &'a str), Vec<Place<'a>>>,
    listed: HashMap<&'a str, Vec<Place<'a>>>,
    /// Where relative references start, by their package and the label of their base.
    bases: RefCell<HashMap<(PathId, String), Option<PathId>>>,
    steps_left: Cell<usize>,
}

pub fn parse<'a>(source: &Source<'a>) -> Result<Document<'a>, Failure> {
    let options = ParsingOptions {
        nodes_limit: MOST_NODES,
        attributes_limit: 64,
        namespaces_limit: 1 << 16,
        ..ParsingOptions::default()
    };
    let document = Document::parse_with_options(source.text, options).map_err(|error| {
        let (line, text) = match error {
            roxmltree::Error::NodesLimitReached => {
                (1, format!("a file may have {MOST_NODES} nodes, nested up to {MOST_DEPTH} deep"))
            }
            roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => (
                source.line(source.text.len()),
                "the XML ends too early; is the file cut off?".into(),
            ),
            _ => {
                let text: String = error.to_string().chars().take(200).collect();
                (error.pos().row as usize, format!("this is not XML that can be read: {text}"))
            }
        };
        source.failure(line, text)
    })?;
    match document.root_element().tag_name().name() {
        "AUTOSAR" => Ok(document),
        other => {
            let text =
                format!("this XML is no ARXML: it starts with <{}>, not <AUTOSAR>", excerpt(other));
            Err(Failure::new(source.path, text))
        }
    }
}

pub fn text_of<'a>(node: Node<'a, 'a>) -> &'a str {
    let texts = node.children().filter(Node::is_text).filter_map(|text| text.text());
    texts.map(str::trim).find(|text| !text.is_empty()).unwrap_or_default()
}

impl<'a> Model<'a> {
    /// `listed` are the tags that `Model::all` is asked for.
    pub fn new(
        sources: &'a [&'a Source<'a>],
        documents: &'a [Document<'a>],
        listed: &[&'a str],
        meter: &Meter,
    ) -> Result<Self, Failure> {
        let mut model = Self {
            sources,
            paths: Vec::new(),
            names: HashMap::new(),
            parts: vec![Vec::new()],
            referrers: HashMap::new(),
            listed: listed.iter().map(|&tag| (tag, Vec::new())).collect(),
            bases: RefCell::default(),
            steps_left: Cell::new(STEPS_AT_LEAST),
        };
        let mut references = Vec::new();
        for (file, document) in documents.iter().enumerate() {
            model.index(file, document, listed, &mut references, meter)?;
        }
        let mut referrers = HashMap::<_, Vec<_>>::new();
        for place in references {
            if let Some(target) = model.resolve(model.element(place), MOST_BASES) {
                referrers.entry((target, place.1.tag_name().name())).or_default().push(place);
            }
        }
        Ok(Self { referrers, ..model })
    }

    fn index(
        &mut self,
        file: usize,
        document: &'a Document<'a>,
        listed: &[&str],
        references: &mut Vec<Place<'a>>,
        meter: &Meter,
    ) -> Result<(), Failure> {
        let (mut paths, mut open, mut reached) = (Vec::<PathId>::new(), Vec::new(), 0);
        for node in document.descendants() {
            let outer = node.parent().map_or(0, |parent| paths[parent.id().get_usize()]);
            paths.push(outer);
            if !node.is_element() {
                continue;
            }
            while open.pop_if(|last| Some(*last) != node.parent()).is_some() {}
            open.push(node);
            let (tag, start) = (node.tag_name().name(), node.range().start);
            if open.len() > MOST_DEPTH {
                let (source, text) =
                    (self.sources[file], format!("elements may nest at most {MOST_DEPTH} deep"));
                return Err(source.failure(source.line(start), text));
            }
            let mut is_new = true;
            if let Some(name) = node.children().find(|it| it.tag_name().name() == "SHORT-NAME") {
                let next = self.parts.len() as PathId;
                let path = *self.names.entry((outer, text_of(name))).or_insert(next);
                is_new = path == next;
                if is_new {
                    self.parts.push(Vec::with_capacity(1));
                }
                self.parts[path as usize].push((file, node));
                paths[node.id().get_usize()] = path;
                meter.advance(start - std::mem::replace(&mut reached, start));
            }
            if tag.ends_with("REF") && node.first_element_child().is_none() {
                references.push((file, node));
            } else if is_new && listed.contains(&tag) {
                self.listed.entry(tag).or_default().push((file, node));
            }
        }
        *self.steps_left.get_mut() += STEPS_PER_NODE * paths.len();
        self.paths.push(paths);
        Ok(())
    }

    /// Says whether the work may go on. Once it may not, every search finds nothing.
    pub fn spend(&self, steps: usize) -> bool {
        self.steps_left.set(self.steps_left.get().saturating_sub(steps));
        self.steps_left.get() > 0
    }

    pub fn element(&'a self, place: Place<'a>) -> Element<'a> {
        Element::new(self, place)
    }

    pub fn all(&'a self, tag: &str) -> impl Iterator<Item = Element<'a>> + use<'a> {
        self.listed[tag].iter().map(|&place| self.element(place))
    }

    pub fn path(&self, (file, node): Place) -> PathId {
        self.paths[file][node.id().get_usize()]
    }

    pub fn parts(&self, path: PathId) -> &[Place<'a>] {
        &self.parts[path as usize]
    }

    pub fn referrers(&self, path: PathId, tag: &'a str) -> &[Place<'a>] {
        let found = self.referrers.get(&(path, tag)).map_or(&[][..], Vec::as_slice);
        if self.spend(1 + found.len()) { found } else { &[] }
    }

    pub fn target(&self, reference: Element<'a>) -> Option<PathId> {
        self.resolve(reference, MOST_BASES)
    }

    fn resolve(&self, reference: Element<'a>, bases_left: usize) -> Option<PathId> {
        let text = reference.text();
        let (start, rest) = match text.strip_prefix('/') {
            Some(rest) => (0, rest),
            None => (self.base(reference, bases_left.checked_sub(1)?).unwrap_or(0), text),
        };
        self.spend(1).then_some(())?;
        rest.split('/').try_fold(start, |outer, name| self.names.get(&(outer, name)).copied())
    }

    /// The package that a relative reference starts from.
    fn base(&self, reference: Element<'a>, bases_left: usize) -> Option<PathId> {
        let package = reference.ancestors().find(|outer| outer.tag() == "AR-PACKAGE")?;
        let key = (package.id(), reference.attribute("BASE").unwrap_or_default().into());
        let known = self.bases.borrow().get(&key).copied();
        known.unwrap_or_else(|| {
            let found = self.find_base(reference, bases_left);
            self.bases.borrow_mut().insert(key, found);
            found
        })
    }

    fn find_base(&self, reference: Element<'a>, bases_left: usize) -> Option<PathId> {
        let is_meant = |base: &Element| match reference.attribute("BASE") {
            Some(label) => base.text_at("SHORT-LABEL") == Ok(Some(label)),
            None => base.flag("IS-DEFAULT") == Ok(Some(true)),
        };
        let packages = reference.ancestors().filter(|outer| outer.tag() == "AR-PACKAGE");
        let base =
            packages.flat_map(|it| it.all("REFERENCE-BASES/REFERENCE-BASE")).find(is_meant)?;
        match base.all("PACKAGE-REF").first() {
            Some(&package) => self.resolve(package, bases_left),
            None => Some(base.id()),
        }
    }
}
