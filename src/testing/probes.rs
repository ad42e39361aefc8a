//! Probes: extra runs that vary the sites that a sweep has held fixed.
//!
//! A job may observe its partitions on purpose, so a difference in a probe is not a counterexample.
//! It shows that the hold matters, and makes the sweep inconclusive. If no probe differs, the hold
//! has hidden nothing.

use crate::sim::{Perturb, Perturber, Reordering, Site, SiteKind, Slicing};
use std::collections::BTreeMap;

const SLICINGS: [Slicing; 4] = [Slicing::Fewer, Slicing::More, Slicing::Random, Slicing::Random];
const REORDERINGS: [Reordering; 4] =
    [Reordering::Reverse, Reordering::Swap, Reordering::Random, Reordering::Random];
/// A limitation names at most this many sites.
const MAX_NAMED_SITES: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum HeldProperty {
    Partitioning,
    PartitionCount,
    ValueOrder,
}

/// The sites whose `property` is held because of one call. They are varied together.
struct Hold {
    property: HeldProperty,
    observer: String,
    site_labels: Vec<String>,
    /// It has the sites, but no slicing or reordering yet.
    perturb: Perturb,
    changes_answer: bool,
}

pub(super) struct Probes {
    holds: Vec<Hold>,
    hold_index: usize,
    /// The index into `SLICINGS` or `REORDERINGS` for the current hold.
    variation_index: usize,
}

fn get_hold(site: &Site) -> Option<(HeldProperty, &String)> {
    match (site.kind, site.held_by.get()) {
        (SiteKind::Source, Some(observer)) => Some((HeldProperty::Partitioning, observer)),
        (SiteKind::Source, None) => Some((HeldProperty::PartitionCount, site.count_held_by.get()?)),
        (_, observer) => Some((HeldProperty::ValueOrder, observer?)),
    }
}

impl Probes {
    /// `plain` has the sites of the plain run. The flags say which kinds of variation are allowed.
    pub fn new(plain: &Perturber, seed: u32, vary_partitioning: bool, vary_order: bool) -> Self {
        let mut holds = BTreeMap::new();
        for site in plain.sites.borrow().iter() {
            let Some((property, observer)) = get_hold(site) else { continue };
            if !(if property == HeldProperty::ValueOrder { vary_order } else { vary_partitioning })
            {
                continue;
            }
            let hold = holds.entry((property, observer.clone())).or_insert_with(|| Hold {
                property,
                observer: observer.clone(),
                site_labels: Vec::new(),
                perturb: Perturb { seed, ..Perturb::default() },
                changes_answer: false,
            });
            hold.perturb.sites.push(site.id.clone());
            if site.resizable.get() {
                hold.perturb.resize.push(site.id.clone());
            }
            if !hold.site_labels.contains(&site.label) {
                hold.site_labels.push(site.label.clone());
            }
        }
        Self { holds: holds.into_values().collect(), hold_index: 0, variation_index: 0 }
    }

    /// The next probe, which must be answered with `record_result`.
    pub fn propose(&self) -> Option<Perturb> {
        let hold = self.holds.get(self.hold_index)?;
        let mut perturb = hold.perturb.clone();
        perturb.seed = perturb.seed.wrapping_add(self.variation_index as u32);
        match hold.property {
            HeldProperty::ValueOrder => perturb.order = Some(REORDERINGS[self.variation_index]),
            _ => perturb.partitioning = Some(SLICINGS[self.variation_index]),
        }
        Some(perturb)
    }

    pub fn record_result(&mut self, differs: bool) {
        self.holds[self.hold_index].changes_answer = differs;
        self.variation_index += 1;
        if differs || self.variation_index == SLICINGS.len() {
            (self.hold_index, self.variation_index) = (self.hold_index + 1, 0);
        }
    }

    /// One sentence for each hold that the answer depends on.
    pub fn list_limitations(&self) -> impl Iterator<Item = String> {
        self.holds.iter().filter(|hold| hold.changes_answer).map(Hold::describe)
    }
}

impl Hold {
    fn describe(&self) -> String {
        let property = match self.property {
            HeldProperty::Partitioning => "partitioning of",
            HeldProperty::PartitionCount => "partition count of",
            HeldProperty::ValueOrder => "order of values in",
        };
        let named_count = self.site_labels.len().min(MAX_NAMED_SITES);
        let mut sites = self.site_labels[..named_count].join(" and ");
        if self.site_labels.len() > named_count {
            sites += &format!(" and {} more", self.site_labels.len() - named_count);
        }
        format!(
            "The {property} {sites} was held fixed, because {} depends on it; varying it changes \
             the answer.",
            self.observer
        )
    }
}
