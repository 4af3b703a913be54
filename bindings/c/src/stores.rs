//! Recordings, damage and loadouts, as a file's bytes and in folders.

use crate::call::*;
use crate::{RwCarId, RwScenario, RwWorld, car_in, world_of};
use rewheel_core::import::{DamageStore, LoadoutStore};
use rewheel_core::replay::{Clip, ClipLibrary};
use rewheel_core::view::Loadout;
use rewheel_core::world::Command;
use serde_json::json;
use std::ffi::c_char;

/// Recordings. None is ever overwritten.
pub const RW_STORE_CLIPS: u32 = 0;
pub const RW_STORE_DAMAGE: u32 = 1;
pub const RW_STORE_LOADOUTS: u32 = 2;

/// A folder of one kind of file. No name reaches outside it, and a file is written whole or not at all.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RwStore {
    pub size: u32,
    /// One of `RW_STORE_`.
    pub kind: u32,
    pub folder: *const c_char,
    /// To save and load: the content that recordings need, which may be null if they have it and use no components; or
    /// the content whose car `model` the damage or the loadout must fit.
    pub content: *const RwScenario,
    pub model: u32,
}

enum Store {
    Clips(ClipLibrary),
    Damage(DamageStore),
    Loadouts(LoadoutStore),
}

impl RwStore {
    unsafe fn open(&self) -> Outcome<Store> {
        let folder = text(self.folder)?;
        Ok(match self.kind {
            RW_STORE_CLIPS => Store::Clips(ClipLibrary::new(folder)),
            RW_STORE_DAMAGE => Store::Damage(DamageStore::new(folder)),
            RW_STORE_LOADOUTS => Store::Loadouts(LoadoutStore::new(folder)),
            other => return Err(invalid(format_args!("the kind is {other}; give one of RW_STORE_"))),
        })
    }

    unsafe fn car(&self) -> Outcome<&rewheel_core::vehicle::CarDef> {
        let cars = &shared(self.content)?.0.definitions.content().cars;
        cars.get(self.model as usize).ok_or_else(|| invalid(format_args!("there is no model {}", self.model)))
    }
}

/// Saves a recording, what `rw_world_damage` gave, or what `rw_loadout_write` gave.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_store_save(
    store: *const RwStore,
    name: *const c_char,
    bytes: *const u8,
    length: usize,
) -> RwStatus {
    call(|| {
        let store = read_sized(store)?;
        let (name, bytes) = (text(name)?, items(bytes, length)?);
        let content = store.content.as_ref().map(|scenario| &scenario.0.definitions);
        match store.open()? {
            Store::Clips(clips) => clips.save_as(name, &Clip::from_bytes(bytes, content)?)?,
            Store::Damage(saves) => saves.save(name, &DamageStore::from_json(bytes, store.car()?)?)?,
            Store::Loadouts(saves) => saves.save(name, &LoadoutStore::from_json(bytes, store.car()?)?)?,
        }
        Ok(())
    })
}

/// Loads those bytes, once they are found to fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_store_load(
    store: *const RwStore,
    name: *const c_char,
    out: *mut *mut RwBuffer,
) -> RwStatus {
    call(|| {
        let (store, name) = (read_sized(store)?, text(name)?);
        let content = store.content.as_ref().map(|scenario| &scenario.0.definitions);
        match store.open()? {
            Store::Clips(clips) => give_bytes(out, clips.load(name, content)?.to_bytes()),
            Store::Damage(saves) => give_bytes(out, DamageStore::to_json(&saves.load(name, store.car()?)?)),
            Store::Loadouts(saves) => give_bytes(out, LoadoutStore::to_json(&saves.load(name, store.car()?)?)),
        }
    })
}

/// The names, a line each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_store_list(store: *const RwStore, out: *mut *mut RwBuffer) -> RwStatus {
    call(|| {
        let names = match read_sized(store)?.open()? {
            Store::Clips(clips) => clips.list()?,
            Store::Damage(saves) => saves.list()?,
            Store::Loadouts(saves) => saves.list()?,
        };
        give_bytes(out, String::from_iter(names.into_iter().map(|name| name + "\n")))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_store_delete(store: *const RwStore, name: *const c_char) -> RwStatus {
    call(|| {
        match read_sized(store)?.open()? {
            Store::Clips(clips) => clips.delete(text(name)?)?,
            Store::Damage(saves) => saves.delete(text(name)?)?,
            Store::Loadouts(saves) => saves.delete(text(name)?)?,
        }
        Ok(())
    })
}

/// Gives a recording a name that is free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_store_rename(
    store: *const RwStore,
    name: *const c_char,
    new_name: *const c_char,
) -> RwStatus {
    call(|| match read_sized(store)?.open()? {
        Store::Clips(clips) => Ok(clips.rename(text(name)?, text(new_name)?)?),
        _ => Err(invalid("only recordings can be renamed; load this, save it and delete it")),
    })
}

/// All of a car's damage, as the text of a file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_world_damage(world: *const RwWorld, car: RwCarId, out: *mut *mut RwBuffer) -> RwStatus {
    call(|| give_bytes(out, DamageStore::to_json(&car_in(world_of(world)?, car)?.damage_report())))
}

/// The command that puts the damage in such a file on a car.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_damage_read(
    world: *const RwWorld,
    car: RwCarId,
    bytes: *const u8,
    length: usize,
    out: *mut *mut RwBuffer,
) -> RwStatus {
    call(|| {
        let car = car_in(world_of(world)?, car)?;
        let damage = Box::new(DamageStore::from_json(items(bytes, length)?, car.def())?);
        give_bytes(out, json!(Command::SetDamage { car: car.id(), damage }).to_string())
    })
}

/// The text of a loadout's file, from JSON with a `look` for `rw_presenter_set_look` and `upgrades` for `set_upgrades`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_loadout_write(json: *const c_char, out: *mut *mut RwBuffer) -> RwStatus {
    call(|| give_bytes(out, LoadoutStore::to_json(&serde_json::from_str::<Loadout>(text(json)?)?)))
}

/// That JSON from such a file, if it fits a car.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_loadout_read(
    world: *const RwWorld,
    car: RwCarId,
    bytes: *const u8,
    length: usize,
    out: *mut *mut RwBuffer,
) -> RwStatus {
    call(|| {
        let loadout = LoadoutStore::from_json(items(bytes, length)?, car_in(world_of(world)?, car)?.def())?;
        give_bytes(out, json!(loadout).to_string())
    })
}
