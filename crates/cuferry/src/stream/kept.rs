//! What libraries keep for each device.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::Result;

type Value = Arc<dyn Any + Send + Sync>;

/// Values by name and type. A device and its streams hold this. Its context cannot, since a value may
/// hold the context, and then neither would ever be dropped.
#[derive(Default)]
pub struct Kept(Mutex<HashMap<(&'static str, TypeId), Value>>);

impl Kept {
    pub fn get_or_make<T: Any + Send + Sync>(
        &self,
        name: &'static str,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        let key = (name, TypeId::of::<T>());
        let known = self.0.lock().get(&key).cloned();
        // Making one can take long, so other threads go on meanwhile. If two make it, the first wins.
        let value = match known {
            Some(value) => value,
            None => {
                let made = Arc::new(make()?);
                self.0.lock().entry(key).or_insert_with(|| made.clone()).clone()
            }
        };
        Ok(value.downcast().expect("the key includes the type"))
    }
}
