//! Where a template's fields are probed: the least chart that renders them, and their lines in it.

use std::rc::Rc;

use super::field::Field;
use super::lab::{Lab, Stage, stage};
use super::line::Line;
use super::marks::{Marks, Numbers, Wanted, unmarked};
use super::search::Witness;
use crate::helm::Rendered;
use crate::yaml::Node;
use crate::yaml::path::Step;

/// A render of templates whose lines are numbered.
pub struct Numbered {
    marks: Marks,
    /// As it would have come out without the numbers.
    render: Vec<Rendered>,
    /// For each of its objects.
    numbers: Vec<Numbers>,
}

pub struct Site {
    pub stage: Stage,
    numbered: Option<Rc<Numbered>>,
}

impl Numbered {
    /// Renders the templates at `paths`, numbered wherever they may write one of `fields`.
    pub async fn render(lab: &Lab<'_>, paths: &[&str], fields: &[&Field]) -> Option<Rc<Self>> {
        let mut wanted = Wanted::default();
        for (field, address) in
            fields.iter().flat_map(|field| field.witnesses().into_iter().map(move |it| (field, it)))
        {
            wanted.keys.extend(address.iter().rev().find_map(Step::as_key).map(Into::into));
            let item = field
                .declared
                .below(&address)
                .filter(|it| it.is_scalar() && matches!(address.last(), Some(Step::Index(_))));
            wanted.items.extend(item.map(|item| field.text_of(item)));
        }
        let mut chart = lab.part(paths);
        let marks = Marks::put(&mut chart, &lab.library, &wanted);
        let render = lab.render(&stage(chart).ok()?, &Node::empty_map()).await.ok()?;
        let plain = |Rendered { source, root }| {
            let mut numbers = Numbers::default();
            (Rendered { source, root: unmarked(&root, &mut Vec::new(), &mut numbers) }, numbers)
        };
        let (render, numbers) = render.into_iter().map(plain).unzip();
        Some(Rc::new(Self { marks, render, numbers }))
    }

    fn has(&self, fields: &[&Field]) -> bool {
        fields.iter().all(|field| field.is_declared_in(&self.render))
    }
}

impl Site {
    /// The site of `fields`, which the template at `path` writes. `shared` may have their lines.
    pub async fn of(
        lab: &Lab<'_>,
        path: &str,
        fields: &[&Field],
        shared: Option<Rc<Numbered>>,
        whole: &Stage,
    ) -> Self {
        let mut numbered = shared.filter(|it| it.has(fields));
        if numbered.is_none() {
            numbered = Numbered::render(lab, &[path], fields).await;
        }
        let mut part = stage(lab.part(&[path])).ok();
        if let Some(stage) = &part
            && !numbered.as_ref().is_some_and(|it| it.has(fields))
        {
            let render = lab.render(stage, &Node::empty_map()).await.unwrap_or_default();
            part = part.filter(|_| fields.iter().all(|field| field.is_declared_in(&render)));
        }
        Self { stage: part.unwrap_or(whole.clone()), numbered }
    }

    pub fn witnesses<'l>(&self, lab: &'l Lab, field: &Field) -> Vec<Witness<'l>> {
        let line = |address: &[Step]| {
            let Numbered { marks, render, numbers } = self.numbered.as_deref()?;
            let (place, object) = field.place_in(render)?;
            let own = |address: &[Step]| {
                // Under `stringData` it is written, and under `data` it is stored.
                let written = [&[Step::Key("stringData".into())], address.get(1..)?].concat();
                numbers[place]
                    .get(&written)
                    .filter(|_| object.get("stringData").is_some())
                    .or(numbers[place].get(address))
            };
            // An item in a flow list has no number of its own.
            let list = &address[..address.iter().rposition(|step| step.as_key().is_some())? + 1];
            let line = Line::at(marks.spot(*own(address).or_else(|| own(list))?)?, &lab.library)?;
            // The numbers change the checksum of a numbered template, and must change nothing else.
            (field.is_declared_in(render) || line.is_checksum()).then_some(line)
        };
        field.witnesses().into_iter().map(|address| (address.clone(), line(&address))).collect()
    }
}
