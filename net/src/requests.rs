//! For games that own their ggrs session.

use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;
use std::net::SocketAddr;

use ggrs::{GgrsRequest, InputStatus};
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
            }
        }
    }
    Ok(())
}
