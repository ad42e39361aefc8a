//! Containers, their slots, and the attempts that queue for them, by container group.

use super::{AttemptId, Command, Config, ContainerId, Event, RunId};
use crate::collect::CollectVec;
use crate::history::{AttemptRef, ContainerChange, ContainerEvent};
use crate::sorted_map::SortedMap;
use crate::{HashMap, Time};

pub(super) struct Pool {
    config: Config,
    /// One place for each container that may be alive at once, grown on demand.
    lanes: Vec<Option<Container>>,
    empty_lanes: Vec<u32>,
    groups: Vec<Group>,
    group_ids: HashMap<String, u32>,
    unused_groups: Vec<GroupId>,
    /// The groups that may have attempts queued.
    hungry: Vec<GroupId>,
    stats: PoolStats,
    idle: u32,
    /// The turn of the last ticket served.
    turn: u64,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct PoolStats {
    pub launched: u32,
    pub alive: u32,
    pub busy_slots: u32,
    pub queued: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct GroupId(u32);

#[derive(Default)]
struct Group {
    name: String,
    /// Vertices and containers that belong to it. At zero its id is free for another name.
    members: u32,
    queue: SortedMap<Ticket, ()>,
    /// Lanes of its ready containers that have a free slot, highest first.
    with_room: Vec<u32>,
    launching: u32,
    listed_as_hungry: bool,
}

struct Container {
    index: u32,
    group: GroupId,
    state: ContainerState,
    slots: Vec<Option<AttemptId>>,
    idle_check_pending: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum ContainerState {
    Launching,
    Idle { since: Time },
    Busy { attempts: u32 },
}

/// A place in a queue; the fields are in order of priority. Vertices are numbered by their
/// distance from a root, so this is Tez's order within a DAG.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ticket {
    pub turn: u64,
    pub run: RunId,
    pub vertex: u32,
    pub urgency: Urgency,
    pub task: u32,
    pub attempt: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Urgency {
    Again,
    First,
    Copy,
}

impl Ticket {
    fn id(&self) -> AttemptId {
        AttemptId { run: self.run, attempt: AttemptRef(self.vertex, self.task, self.attempt) }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub container: ContainerId,
    pub slot: u32,
}

impl Pool {
    pub fn new(config: Config) -> Self {
        Self {
            config,
            lanes: Vec::new(),
            empty_lanes: Vec::new(),
            groups: Vec::new(),
            group_ids: HashMap::default(),
            unused_groups: Vec::new(),
            hungry: Vec::new(),
            stats: PoolStats::default(),
            idle: 0,
            turn: 0,
        }
    }

    pub fn stats(&self) -> PoolStats {
        self.stats
    }

    pub fn turn(&self) -> u64 {
        self.turn
    }

    fn group(&mut self, id: GroupId) -> &mut Group {
        &mut self.groups[id.0 as usize]
    }

    fn container(&mut self, lane: u32) -> &mut Container {
        self.lanes[lane as usize].as_mut().expect("the lane has a container")
    }

    pub fn join_group(&mut self, name: &str) -> GroupId {
        let id = self.group_ids.get(name).map(|&id| GroupId(id)).unwrap_or_else(|| {
            let id = self.unused_groups.pop().unwrap_or_else(|| {
                self.groups.push(Group::default());
                GroupId(self.groups.len() as u32 - 1)
            });
            self.group(id).name = name.into();
            self.group_ids.insert(name.into(), id.0);
            id
        });
        self.group(id).members += 1;
        id
    }

    pub fn leave_group(&mut self, id: GroupId) {
        let group = &mut self.groups[id.0 as usize];
        group.members -= 1;
        if group.members == 0 {
            self.group_ids.remove(&group.name);
            self.unused_groups.push(id);
        }
    }

    pub fn request(&mut self, id: GroupId, ticket: Ticket) {
        self.stats.queued += u32::from(self.group(id).queue.insert(ticket, ()));
        if !std::mem::replace(&mut self.group(id).listed_as_hungry, true) {
            self.hungry.push(id);
        }
    }

    pub fn withdraw(&mut self, id: GroupId, ticket: Ticket) {
        self.stats.queued -= u32::from(self.group(id).queue.remove(&ticket).is_some());
    }

    /// The group with the most pressing ticket, among those that `qualify`.
    fn most_pressing(&mut self, qualify: impl Fn(&Group) -> bool) -> Option<GroupId> {
        let groups = &mut self.groups;
        self.hungry.retain(|id| {
            let group = &mut groups[id.0 as usize];
            group.listed_as_hungry = !group.queue.is_empty();
            group.listed_as_hungry
        });
        self.hungry
            .iter()
            .copied()
            .filter(|id| qualify(&groups[id.0 as usize]))
            .min_by_key(|id| groups[id.0 as usize].queue.first_key())
    }

    /// Gives one queued attempt a free slot of its group, if there are both.
    pub fn assign(&mut self) -> Option<(AttemptId, Place)> {
        if self.stats.queued == 0
            || self.stats.busy_slots == self.stats.alive * self.config.slots_per_container
        {
            return None;
        }
        let id = self.most_pressing(|group| !group.with_room.is_empty())?;
        let group = &mut self.groups[id.0 as usize];
        let (ticket, lane) = (group.queue.pop_first()?.0, *group.with_room.last()?);
        let container = self.lanes[lane as usize].as_mut()?;
        let attempts = match container.state {
            ContainerState::Busy { attempts } => attempts + 1,
            ContainerState::Idle { .. } | ContainerState::Launching => 1,
        };
        container.state = ContainerState::Busy { attempts };
        if attempts == self.config.slots_per_container {
            group.with_room.pop();
        }
        let slot = container.slots.iter().position(Option::is_none).unwrap_or_else(|| {
            container.slots.push(None);
            container.slots.len() - 1
        });
        container.slots[slot] = Some(ticket.id());
        self.idle -= u32::from(attempts == 1);
        self.stats.queued -= 1;
        self.stats.busy_slots += 1;
        self.turn = self.turn.max(ticket.turn);
        Some((
            ticket.id(),
            Place { container: ContainerId { index: container.index, lane }, slot: slot as u32 },
        ))
    }

    pub fn vacate(
        &mut self,
        now: Time,
        Place { container: id, slot }: Place,
        out: &mut Vec<Command>,
    ) {
        self.stats.busy_slots -= 1;
        let container = self.container(id.lane);
        let ContainerState::Busy { attempts } = container.state else {
            unreachable!("a running attempt's container is busy")
        };
        container.slots[slot as usize] = None;
        container.state = ContainerState::Busy { attempts: attempts - 1 };
        if attempts == self.config.slots_per_container {
            self.offer_room(id.lane);
        }
        if attempts == 1 {
            self.become_idle(now, id, out);
        }
    }

    fn offer_room(&mut self, lane: u32) {
        let group = self.container(lane).group;
        let with_room = &mut self.group(group).with_room;
        with_room.insert(with_room.partition_point(|&other| other > lane), lane);
    }

    fn become_idle(&mut self, now: Time, id: ContainerId, out: &mut Vec<Command>) {
        self.idle += 1;
        let container = self.container(id.lane);
        container.state = ContainerState::Idle { since: now };
        // One pending check serves many short pauses; it sets the next if it comes too early.
        if !std::mem::replace(&mut container.idle_check_pending, true) {
            out.push(Command::Remind(now + self.config.container_idle, Event::ContainerIdle(id)));
        }
    }

    /// Launches containers for attempts that those on their way will not cover. At the cap, the
    /// container that has been idle longest makes way. It is of another group, or it would be in use.
    pub fn provision(&mut self, now: Time, out: &mut Vec<Command>) {
        let slots = self.config.slots_per_container as usize;
        while self.stats.queued > 0
            && (self.stats.alive < self.config.containers || self.idle > 0)
            && let Some(group) =
                self.most_pressing(|group| group.queue.len() > group.launching as usize * slots)
        {
            if self.stats.alive == self.config.containers {
                let idle = (0..).zip(&self.lanes).filter_map(|(lane, container)| {
                    match container.as_ref()?.state {
                        ContainerState::Idle { since } => Some((since, lane)),
                        _ => None,
                    }
                });
                let (_, lane) = idle.min().expect("idle containers are counted");
                self.stop(now, lane, ContainerChange::MadeWay, out);
            }
            self.launch(now, group, out);
        }
    }

    fn launch(&mut self, now: Time, group: GroupId, out: &mut Vec<Command>) {
        let lane = self.empty_lanes.pop().unwrap_or_else(|| {
            self.lanes.push(None);
            self.lanes.len() as u32 - 1
        });
        let index = self.stats.launched;
        self.lanes[lane as usize] = Some(Container {
            index,
            group,
            state: ContainerState::Launching,
            slots: Vec::new(),
            idle_check_pending: false,
        });
        self.stats.launched += 1;
        self.stats.alive += 1;
        self.group(group).members += 1;
        self.group(group).launching += 1;
        self.record(now, lane, ContainerChange::Launched, out);
        out.push(Command::Remind(
            now + self.config.container_launch,
            Event::ContainerReady(ContainerId { index, lane }),
        ));
    }

    /// False for the timer of a container that has been stopped since.
    fn is_alive(&self, id: ContainerId) -> bool {
        matches!(self.lanes.get(id.lane as usize), Some(Some(container)) if container.index == id.index)
    }

    pub fn on_ready(&mut self, now: Time, id: ContainerId, out: &mut Vec<Command>) {
        if self.is_alive(id) {
            let group = self.container(id.lane).group;
            self.group(group).launching -= 1;
            self.offer_room(id.lane);
            self.become_idle(now, id, out);
            self.record(now, id.lane, ContainerChange::Ready, out);
        }
    }

    pub fn on_idle_check(&mut self, now: Time, id: ContainerId, out: &mut Vec<Command>) {
        if !self.is_alive(id) {
            return;
        }
        let patience = self.config.container_idle;
        let container = self.container(id.lane);
        match container.state {
            ContainerState::Idle { since } if since + patience <= now => {
                self.stop(now, id.lane, ContainerChange::Expired, out)
            }
            ContainerState::Idle { since } => {
                out.push(Command::Remind(since + patience, Event::ContainerIdle(id)))
            }
            ContainerState::Launching | ContainerState::Busy { .. } => {
                container.idle_check_pending = false
            }
        }
    }

    /// Stops a container that runs nothing.
    pub fn stop(&mut self, now: Time, lane: u32, why: ContainerChange, out: &mut Vec<Command>) {
        self.record(now, lane, why, out);
        let Container { group, state, .. } = *self.container(lane);
        match state {
            ContainerState::Launching => self.group(group).launching -= 1,
            ContainerState::Idle { .. } => self.idle -= 1,
            ContainerState::Busy { .. } => {
                unreachable!("a container's attempts end before it stops")
            }
        }
        self.group(group).with_room.retain(|&other| other != lane);
        self.leave_group(group);
        self.lanes[lane as usize] = None;
        self.empty_lanes.push(lane);
        self.stats.alive -= 1;
    }

    /// Forgets everything but how many containers have been launched, so that none shares a number.
    pub fn stop_all(&mut self, now: Time, out: &mut Vec<Command>) {
        for lane in 0..self.lanes.len() as u32 {
            if self.lanes[lane as usize].is_some() {
                self.record(now, lane, ContainerChange::Released, out);
            }
        }
        let launched = self.stats.launched;
        *self = Pool::new(self.config);
        self.stats.launched = launched;
    }

    fn record(&mut self, at_ms: Time, lane: u32, change: ContainerChange, out: &mut Vec<Command>) {
        let Container { index: container, group, .. } = *self.container(lane);
        out.push(Command::RecordContainer(ContainerEvent {
            at_ms,
            container,
            lane,
            group: self.group(group).name.clone(),
            change,
        }));
    }

    pub fn lane_of(&self, index: u32) -> Option<u32> {
        (0..self.lanes.len() as u32).find(|&lane| self.is_alive(ContainerId { index, lane }))
    }

    pub fn attempts_in(&self, lane: u32) -> Vec<AttemptId> {
        self.lanes[lane as usize]
            .iter()
            .flat_map(|container| &container.slots)
            .flatten()
            .copied()
            .collect_vec()
    }

    /// What runs in a slot, and the group of its container.
    pub fn occupant(&self, place: Place) -> Option<(AttemptId, GroupId)> {
        let container = self.lanes[place.container.lane as usize]
            .as_ref()
            .filter(|_| self.is_alive(place.container))?;
        Some((container.slots[place.slot as usize]?, container.group))
    }

    pub fn queued(&self) -> impl Iterator<Item = (AttemptId, &str)> {
        self.groups.iter().flat_map(|group| {
            group.queue.iter().map(|(ticket, ())| (ticket.id(), group.name.as_str()))
        })
    }
}
