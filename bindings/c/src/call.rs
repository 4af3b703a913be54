//! What every call has in common: errors, and the ways in which values cross.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_void};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Rises whenever something is added to this header. Nothing is ever taken away.
pub const RW_ABI_VERSION: u32 = 2;

/// How a call went. Later versions may add errors.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RwStatus {
    Ok = 0,
    /// A pointer is null.
    Null = 1,
    /// An argument, a file or some text cannot be used.
    Invalid = 2,
    /// No such car or body exists, or it does no longer.
    StaleId = 3,
    /// A list has too little room, or a struct's `size` is not set.
    ShortBuffer = 4,
    /// A session has ended in failure.
    Network = 5,
    /// A bug in Rewheel. Free the handle, and use it no further.
    Panic = 6,
}

pub(crate) struct Error(pub RwStatus, pub String);
pub(crate) type Outcome<T = ()> = Result<T, Error>;

impl<E: std::error::Error> From<E> for Error {
    fn from(error: E) -> Self {
        invalid(error)
    }
}

pub(crate) fn invalid(problem: impl Display) -> Error {
    Error(RwStatus::Invalid, problem.to_string())
}

#[cold]
fn null<T>() -> Error {
    let name = std::any::type_name::<T>().rsplit("::").next().unwrap_or_default();
    Error(RwStatus::Null, format!("a pointer to {name} is null"))
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// Runs a function's body, so that neither an error nor a panic leaves it.
#[inline]
pub(crate) fn call(body: impl FnOnce() -> Outcome) -> RwStatus {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error(RwStatus::Panic, format!("a bug in Rewheel: {}", text.unwrap_or("a panic"))))
    });
    let Err(Error(status, message)) = outcome else { return RwStatus::Ok };
    let _ = MESSAGE.try_with(|kept| kept.replace(CString::new(message.replace('\0', "\\0")).unwrap_or_default()));
    status
}

/// The `RW_ABI_VERSION` of the library. It must be at least the header's.
#[unsafe(no_mangle)]
pub extern "C" fn rw_abi_version() -> u32 {
    RW_ABI_VERSION
}

/// The library's release, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn rw_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Why this thread's last failed call failed. It lasts until the next one does.
#[unsafe(no_mangle)]
pub extern "C" fn rw_error() -> *const c_char {
    MESSAGE.try_with(|kept| kept.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

pub(crate) unsafe fn shared<'a, T>(pointer: *const T) -> Outcome<&'a T> {
    pointer.as_ref().ok_or_else(null::<T>)
}

pub(crate) unsafe fn exclusive<'a, T>(pointer: *mut T) -> Outcome<&'a mut T> {
    pointer.as_mut().ok_or_else(null::<T>)
}

/// An empty list may be null.
pub(crate) unsafe fn items<'a, T>(pointer: *const T, count: usize) -> Outcome<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if pointer.is_null() => Err(null::<T>()),
        _ if count > isize::MAX as usize / size_of::<T>() || !pointer.is_aligned() => {
            Err(invalid("a list is impossibly long, or not aligned"))
        }
        _ => Ok(std::slice::from_raw_parts(pointer, count)),
    }
}

/// A list to write into, which need not be initialised.
pub(crate) unsafe fn zeroed_items<'a, T: bytemuck::Zeroable>(pointer: *mut T, count: usize) -> Outcome<&'a mut [T]> {
    if items(pointer.cast::<std::mem::MaybeUninit<T>>(), count)?.is_empty() {
        return Ok(&mut []);
    }
    pointer.write_bytes(0, count);
    Ok(std::slice::from_raw_parts_mut(pointer, count))
}

/// Lends bytes.
pub(crate) unsafe fn lend(bytes: &[u8], first: *mut *const u8, length: *mut usize) -> Outcome {
    put(length, bytes.len()).and_then(|()| put(first, bytes.as_ptr()))
}

/// Text of the library's own in a struct, with a zero after it.
pub(crate) fn short_text<const N: usize>(text: &str) -> [u8; N] {
    let mut bytes = [0; N];
    let length = text.len().min(N - 1);
    bytes[..length].copy_from_slice(&text.as_bytes()[..length]);
    bytes
}

/// The pointer that a callback is given back. Which threads may use it is the caller's affair.
#[derive(Clone, Copy)]
pub(crate) struct User(usize);

impl User {
    pub(crate) fn new(pointer: *mut c_void) -> Self {
        Self(pointer.expose_provenance())
    }

    pub(crate) fn pointer(self) -> *mut c_void {
        std::ptr::with_exposed_provenance_mut(self.0)
    }
}

pub(crate) unsafe fn text<'a>(pointer: *const c_char) -> Outcome<&'a str> {
    optional_text(pointer)?.ok_or_else(|| Error(RwStatus::Null, "a pointer to text is null".into()))
}

pub(crate) unsafe fn optional_text<'a>(pointer: *const c_char) -> Outcome<Option<&'a str>> {
    Ok((!pointer.is_null()).then(|| CStr::from_ptr(pointer).to_str()).transpose()?)
}

/// Writes an output, which need not be initialised.
pub(crate) unsafe fn put<T>(out: *mut T, value: T) -> Outcome {
    (!out.is_null()).then(|| out.write_unaligned(value)).ok_or_else(null::<T>)
}

/// Hands over a new handle.
pub(crate) unsafe fn give<T>(out: *mut *mut T, value: T) -> Outcome {
    (!out.is_null()).then(|| out.write_unaligned(Box::into_raw(Box::new(value)))).ok_or_else(null::<*mut T>)
}

pub(crate) unsafe fn free<T>(handle: *mut T) {
    call(|| {
        drop((!handle.is_null()).then(|| Box::from_raw(handle)));
        Ok(())
    });
}

/// The `size` with which a struct begins, as the caller's header has it.
unsafe fn size_of_theirs<T>(pointer: *const T) -> Outcome<usize> {
    const MOST: usize = 1 << 12;
    let size = (!pointer.is_null()).then(|| pointer.cast::<u32>().read_unaligned() as usize).ok_or_else(null::<T>)?;
    let problem = || Error(RwStatus::ShortBuffer, format!("a struct's size is {size}; set it to its sizeof"));
    (8..MOST).contains(&size).then_some(size).ok_or_else(problem)
}

/// Reads a sized struct. What the caller's header lacks is zero.
pub(crate) unsafe fn read_sized<T: Copy>(pointer: *const T) -> Outcome<T> {
    let mut value = std::mem::MaybeUninit::<T>::zeroed();
    let size = size_of_theirs(pointer)?.min(size_of::<T>());
    pointer.cast::<u8>().copy_to_nonoverlapping(value.as_mut_ptr().cast(), size);
    Ok(value.assume_init())
}

/// Reads a list of sized structs, whose first gives the size of all.
pub(crate) unsafe fn read_list<T: Copy>(first: *const T, count: usize) -> Outcome<impl Iterator<Item = T>> {
    let stride = if count == 0 { 0 } else { size_of_theirs(first)? };
    Ok((0..count).map(move |index| {
        let mut value = std::mem::MaybeUninit::<T>::zeroed();
        first.cast::<u8>().add(index * stride).copy_to(value.as_mut_ptr().cast(), stride.min(size_of::<T>()));
        value.assume_init()
    }))
}

/// Writes as much of a sized struct as both sides know, and leaves its `size` as it was.
pub(crate) unsafe fn put_sized<T: Copy>(out: *mut T, value: T) -> Outcome {
    write_sized(out.cast(), size_of_theirs(out)?, &value);
    Ok(())
}

unsafe fn write_sized<T: Copy>(out: *mut u8, size: usize, value: &T) {
    out.copy_from_nonoverlapping(std::ptr::from_ref(value).cast(), size.min(size_of::<T>()));
    out.cast::<u32>().write_unaligned(size as u32);
}

/// Writes a list of sized structs, as far as there is room, and how many there are.
pub(crate) unsafe fn put_list<T: Copy>(
    (out, capacity, count): (*mut T, usize, *mut usize),
    values: impl IntoIterator<Item = T>,
) -> Outcome {
    put(count, 0)?;
    let (stride, mut length) = (if capacity == 0 { 0 } else { size_of_theirs(out)? }, 0);
    for value in values {
        if length < capacity {
            write_sized(out.cast::<u8>().add(length * stride), stride, &value);
        }
        length += 1;
    }
    put(count, length)?;
    let problem = || Error(RwStatus::ShortBuffer, format!("there are {length}, and room for {capacity}"));
    (length <= capacity).then_some(()).ok_or_else(problem)
}

/// Bytes that the library made. A zero follows them, so text can be used as it is.
pub struct RwBuffer(Vec<u8>);

pub(crate) unsafe fn give_bytes(out: *mut *mut RwBuffer, bytes: impl Into<Vec<u8>>) -> Outcome {
    let mut bytes = bytes.into();
    bytes.push(0);
    give(out, RwBuffer(bytes))
}

/// A buffer's bytes; null for null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_buffer_data(buffer: *const RwBuffer) -> *const u8 {
    buffer.as_ref().map_or(std::ptr::null(), |buffer| buffer.0.as_ptr())
}

/// How many they are, without the zero after them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_buffer_length(buffer: *const RwBuffer) -> usize {
    buffer.as_ref().map_or(0, |buffer| buffer.0.len() - 1)
}

/// Like every function that frees, it accepts null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rw_buffer_free(buffer: *mut RwBuffer) {
    free(buffer);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_with_its_message() {
        assert_eq!(call(|| panic!("planted")), RwStatus::Panic);
        assert!(unsafe { text(rw_error()) }.is_ok_and(|message| message.contains("planted")));
    }

    #[test]
    fn older_and_newer_structs_get_just_what_both_sides_know() {
        let (mut older, mut newer, mut count) = ([8, 0, 9, 9, 9], [16, 0, 0, 9], 0);
        assert!(
            unsafe { put_list((older.as_mut_ptr().cast(), 2, &raw mut count), [[0_u32, 1, 2], [0, 3, 4]]) }.is_ok()
        );
        assert!(unsafe { put_sized(newer.as_mut_ptr().cast(), [0_u32, 1, 2]) }.is_ok());
        assert_eq!((older, newer, count), ([8_u32, 1, 8, 3, 9], [16_u32, 1, 2, 9], 2));
        assert_eq!(unsafe { read_sized(older.as_ptr().cast::<[u32; 3]>()) }.ok(), Some([8, 1, 0]));
    }
}
