//! The buttons that act on the world rather than on the car: respawn, repair and hitch.

use super::editor::Editor;
use super::placing::Stance;
use super::{repair, towing};
use crate::body::Ghost;
use crate::math::Fx;
use crate::vehicle::{Buttons, Input};
use crate::world::event::EventKind;

/// Acts on the buttons that went down in this tick, and carries on the repairs that are under way.
pub(crate) fn press_buttons(editor: &mut Editor<'_>, inputs: &[Input]) {
    let definitions = editor.definitions;
    let rules = &definitions.content().rules;
    for slot in 0..editor.state.cars.len() {
        if editor.work.is_exhausted() {
            return;
        }
        let Some(car) = editor.state.car(slot).filter(|_| !editor.state.chassis(slot).is_taken_out()) else { continue };
        let def = &editor.state.model(definitions, slot).def;
        let pressed = match inputs.get(slot) {
            Some(input) if editor.state.chassis(slot).ghost != Ghost::RETIRED => {
                input.buttons.without(car.input.buttons)
            }
            _ => Buttons::NONE,
        };
        if pressed.contains(Buttons::REPAIR) && rules.repair && car.repair_ticks == 0 {
            editor.state.cars[slot].repair_ticks = u32::from(definitions.clock.ticks(def.damage.repair_time)) + 1;
        }
        if editor.state.cars[slot].repair_ticks > 0 {
            repair::continue_repair(editor, slot);
        }
        if pressed.contains(Buttons::RESPAWN) && rules.respawn && !editor.state.is_on_the_grid(definitions) {
            respawn(editor, slot);
        }
        if def.hitch.is_some() && definitions.catalogue.has_trailers {
            towing::update_hitch(editor, slot, pressed.contains(Buttons::HITCH));
        }
    }
}

fn respawn(editor: &mut Editor<'_>, slot: usize) {
    editor.events.report(EventKind::Respawned { car: slot as u16 });
    let pose = (editor.definitions.revision.respawn_pose)(editor, slot);
    towing::move_train(editor, slot, Stance { pose, speed: Fx::ZERO });
}
