//! For games that own their ggrs session.

use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;
use std::net::SocketAddr;

use ggrs::{GgrsError, GgrsRequest, InputStatus, P2PSession};
use rewheel_core::events::EventFeed;
use rewheel_core::vehicle::Input;
use rewheel_core::world::{Snapshot, SnapshotError, World};

/// The types of a ggrs session in which player `i` drives the car in slot `i`. `A` is its socket's address.
#[derive(Debug)]
pub struct GgrsConfig<A = SocketAddr>(PhantomData<A>);

impl<A: Clone + Eq + Hash + Debug + Send + Sync + 'static> ggrs::Config for GgrsConfig<A> {
    type Input = Input;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = Snapshot;
    type Address = A;
}

/// Why [`advance`] ran no tick.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AdvanceError {
    /// What `advance_frame` said.
    #[error(transparent)]
    Ggrs(#[from] GgrsError),
    /// The world was swapped for one with other content.
    #[error(transparent)]
    Snapshot(#[from] SnapshotError),
}

/// Advances a session by a frame, once its local inputs are added, and carries out its requests. `events` is told what
/// was predicted, rolled back and confirmed, so all that is left to do is to [`take`](EventFeed::take) its news.
///
/// # Errors
/// ggrs refuses to advance, or the world is not the one that earlier calls were given.
pub fn advance<A: Clone + Eq + Hash + Debug + Send + Sync + 'static>(
    session: &mut P2PSession<GgrsConfig<A>>,
    world: &mut World,
    events: &mut EventFeed,
) -> Result<(), AdvanceError> {
    if session.current_frame() == 0 {
        events.settle(world);
    }
    run_requests(world, events, session.advance_frame()?)?;
    // The inputs of frame n lead to the state of frame n + 1.
    let guessed = session.current_frame().saturating_sub(session.confirmed_frame().saturating_add(1));
    events.confirm(world.tick().saturating_sub(guessed.max(0).unsigned_abs()));
    Ok(())
}

/// The part of [`advance`] that serves any kind of session; it is for the caller to [`confirm`](EventFeed::confirm).
///
/// Carries out what ggrs's `advance_frame` asked for. Saved states have the world's checksum, for ggrs's desync
/// detection. The car of a disconnected player brakes in neutral.
///
/// # Errors
/// A state to load was saved from a world with other content.
///
/// # Panics
/// If ggrs asks to load a state whose request to save was not carried out.
pub fn run_requests<A: Clone + Eq + Hash + Debug + Send + Sync + 'static>(
    world: &mut World,
    events: &mut EventFeed,
    requests: Vec<GgrsRequest<GgrsConfig<A>>>,
) -> Result<(), SnapshotError> {
    for request in requests {
        match request {
            GgrsRequest::SaveGameState { cell, frame } => {
                // The cell's last state lends its memory.
                let mut snapshot =
                    cell.data().map(|mut old| std::mem::take(old.as_mut_dangerous())).unwrap_or_default();
                world.save_into(&mut snapshot);
                cell.save(frame, Some(snapshot), Some(world.checksum().0.into()));
            }
            GgrsRequest::LoadGameState { cell, .. } => world.restore(&cell.data().expect("the state was saved"))?,
            GgrsRequest::AdvanceFrame { inputs } => {
                let applied =
                    |(input, status)| if status == InputStatus::Disconnected { Input::STOPPING } else { input };
                world.step(&inputs.into_iter().map(applied).collect::<Vec<_>>(), &[]);
                events.predict(world);
            }
        }
    }
    Ok(())
}
