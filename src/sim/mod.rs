//! What is modelled and not measured: the clock, costs, chance and faults.

mod clock;
mod costs;
mod fault;
mod perturb;
mod random;

pub(crate) use clock::{Clock, Pace, TimerKey};
pub use costs::Costs;
pub use fault::{At, Fault, FaultKind};
pub use perturb::{Perturb, Reordering, Rerunning, Slicing};
pub(crate) use perturb::{Perturber, Site, SiteKind, is_among};
pub(crate) use random::Random;
