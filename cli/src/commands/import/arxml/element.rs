//! One element of the model, with the parts that other files add to it.

use super::model::{Model, PathId, Place, text_of};
use crate::commands::import::findings::{Cause, Origin};
use crate::commands::import::layout;
use crate::words::excerpt;
use std::collections::HashSet;

#[derive(Clone, Copy)]
pub struct Element<'a> {
    pub model: &'a Model<'a>,
    place: Place<'a>,
}

impl<'a> Element<'a> {
    pub fn new(model: &'a Model<'a>, place: Place<'a>) -> Self {
        Self { model, place }
    }

    pub fn tag(self) -> &'a str {
        self.place.1.tag_name().name()
    }

    pub fn text(self) -> &'a str {
        self.model.spend(self.place.1.range().len() / 64);
        text_of(self.place.1)
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.place.1.attribute(name)
    }

    pub fn origin(self) -> Origin {
        self.model.sources[self.place.0].origin(Some(self.place.1.range().start))
    }

    /// Its own if it has a name, and otherwise its owner's.
    pub fn id(self) -> PathId {
        self.model.path(self.place)
    }

    /// Its own if it has one, and otherwise its owner's. AUTOSAR allows 128 characters.
    pub fn name(self) -> &'a str {
        let name = self.owner().children("SHORT-NAME").next().map_or("", Self::text);
        name.char_indices().nth(128).map_or(name, |(end, _)| &name[..end])
    }

    fn has_name(self) -> bool {
        self.id() != self.parent().map_or(0, Self::id)
    }

    pub fn parent(self) -> Option<Self> {
        Some(Self { place: (self.place.0, self.place.1.parent_element()?), ..self })
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |outer| outer.parent())
    }

    /// The nearest element with a name, which may be this one.
    pub fn owner(self) -> Self {
        self.model.parts(self.id()).first().map_or(self, |&place| Self { place, ..self })
    }

    /// The nearest element with a name around its owner.
    pub fn outer(self) -> Self {
        self.owner().parent().map_or(self, Self::owner)
    }

    fn children(self, tag: &str) -> impl Iterator<Item = Self> {
        let parts = if self.has_name() { self.model.parts(self.id()) } else { &[] };
        let parts = parts.iter().copied().chain(parts.is_empty().then_some(self.place));
        let places = parts.flat_map(|(file, node)| node.children().map(move |child| (file, child)));
        let elements =
            places.take_while(move |_| self.model.spend(1)).filter(|it| it.1.is_element());
        let elements = elements.map(move |place| Self { place, ..self });
        elements.filter(move |child| tag == "*" || child.tag() == tag)
    }

    /// What lies at a path of tags such as `A/*/C`.
    pub fn all(self, path: &str) -> Vec<Self> {
        path.split('/').fold(vec![self], |level, tag| {
            let mut seen = HashSet::new();
            let children = level.into_iter().flat_map(|element| element.children(tag));
            children.filter(|child| !child.has_name() || seen.insert(child.id())).collect()
        })
    }

    /// Variants and parts in other files may repeat a value, but not contradict it.
    fn value(self, path: &str) -> Result<Option<Self>, Cause> {
        let is_given =
            |it: &Self| !it.text().is_empty() || it.place.1.first_element_child().is_some();
        let mut values = self.all(path).into_iter().filter(is_given);
        let Some(first) = values.next() else { return Ok(None) };
        match values.find(|other| other.text() != first.text()) {
            None => Ok(Some(first)),
            Some(other) => Err(format!(
                "its {} is both {:?} and {:?}, in variants or in several files",
                first.tag(),
                excerpt(first.text()),
                excerpt(other.text())
            )),
        }
    }

    pub fn text_at(self, path: &str) -> Result<Option<&'a str>, Cause> {
        Ok(self.value(path)?.map(Self::text))
    }

    pub fn number(self, path: &str) -> Result<Option<u32>, Cause> {
        self.value(path)?.map(Self::as_number).transpose()
    }

    /// AUTOSAR also writes binary numbers, and octal ones with a zero in front.
    pub fn as_number(self) -> Result<u32, Cause> {
        let (text, tag) = (self.text(), self.tag());
        let (digits, radix) = match text.as_bytes() {
            [b'0', b'b' | b'B', ..] => (&text[2..], 2),
            [b'0', b'0'..=b'9', ..] => (text, 8),
            _ => return layout::number(text, tag),
        };
        u32::from_str_radix(digits, radix).map_err(|_| layout::no_number(text, tag))
    }

    /// From seconds, rounded up.
    pub fn milliseconds(self, path: &str) -> Result<Option<u32>, Cause> {
        let Some(value) = self.value(path)? else { return Ok(None) };
        match value.text().parse::<f64>() {
            Ok(seconds @ 0.0..) => {
                Ok(Some(((seconds * 1e6).round() / 1e3).ceil() as u32).filter(|&ms| ms > 0))
            }
            _ => Err(format!(
                "its {} is {:?}, which is no time in seconds",
                value.tag(),
                excerpt(value.text())
            )),
        }
    }

    pub fn flag(self, path: &str) -> Result<Option<bool>, Cause> {
        let Some(value) = self.value(path)? else { return Ok(None) };
        match value.text().to_ascii_lowercase().as_str() {
            "true" | "1" => Ok(Some(true)),
            "false" | "0" => Ok(Some(false)),
            other => Err(format!(
                "its {} is {:?}, but must be true or false",
                value.tag(),
                excerpt(other)
            )),
        }
    }

    /// What this reference refers to.
    pub fn target(self) -> Result<Self, Cause> {
        let place = self.model.target(self).and_then(|path| self.model.parts(path).first());
        place.map(|&place| Self { place, ..self }).ok_or_else(|| {
            let path: String = self.text().chars().take(300).collect();
            format!(
                "its {} {path} is in none of the files; name the one that has it too",
                self.tag()
            )
        })
    }

    pub fn follow(self, path: &str) -> Result<Option<Self>, Cause> {
        self.value(path)?.map(Self::target).transpose()
    }

    pub fn needed(self, path: &str) -> Result<Self, Cause> {
        self.follow(path)?.ok_or_else(|| self.lacks(path))
    }

    pub fn needed_number(self, path: &str) -> Result<u32, Cause> {
        self.number(path)?.ok_or_else(|| self.lacks(path))
    }

    fn lacks(self, path: &str) -> Cause {
        format!("the {} of {} has no {path}", excerpt(self.tag()), self.name())
    }

    /// What the references at a path refer to, as far as the files have it.
    pub fn targets(self, path: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.all(path).into_iter().filter_map(|reference| reference.target().ok())
    }

    /// The elements that refer to this one by a child with that tag.
    pub fn referrers(self, tag: &'a str) -> impl Iterator<Item = Self> + use<'a> {
        let references = self.model.referrers(self.id(), tag).iter();
        references.filter_map(move |&place| Self { place, ..self }.parent())
    }
}
