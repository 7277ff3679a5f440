//! Reads glTF accessors: typed arrays in a model's buffers.

use gltf::json::{
    Accessor, Index,
    accessor::{ComponentType, sparse::Sparse},
    validation::Checked,
};

use super::{
    Result,
    document::{Document, after, item},
};

/// The format of an accessor's elements.
struct ElementLayout {
    component: ComponentType,
    /// Components in an element.
    parts: usize,
    is_normalized: bool,
}

/// The first `N` components of each of at most `limit` elements. Whole numbers are exact up to 16 million, which is
/// more than a model may have vertices.
pub(super) fn read<const N: usize>(
    document: &Document,
    index: Index<Accessor>,
    limit: usize,
) -> Result<Vec<[f32; N]>> {
    let accessor = item(&document.root.accessors, index, "accessor")?;
    elements(document, accessor, limit).map_err(|cause| format!("accessor {index}: {cause}"))
}

fn elements<const N: usize>(document: &Document, accessor: &Accessor, limit: usize) -> Result<Vec<[f32; N]>> {
    let (Checked::Valid(component), Checked::Valid(kind)) = (&accessor.component_type, &accessor.type_)
    else {
        return Err("its type is unknown".into());
    };
    let layout = ElementLayout {
        component: component.0,
        parts: kind.multiplicity(),
        is_normalized: accessor.normalized,
    };
    if !(N..=4).contains(&layout.parts) {
        return Err(format!("its elements have {} numbers, where {N} are needed", layout.parts));
    }
    let count = accessor.count.0;
    if count > limit as u64 {
        return Err(format!("it has {count} elements, and the model has room for {limit}"));
    }
    let mut elements = match accessor.buffer_view {
        Some(view) => {
            let (bytes, stride) = document.view(view)?;
            layout.read(
                after(bytes, accessor.byte_offset.map_or(0, |offset| offset.0)),
                stride,
                count as usize,
            )?
        }
        None => vec![[0.0; N]; count as usize],
    };
    if let Some(sparse) = &accessor.sparse {
        apply_sparse(document, sparse, &layout, &mut elements)?;
    }
    Ok(elements)
}

fn apply_sparse<const N: usize>(
    document: &Document,
    sparse: &Sparse,
    layout: &ElementLayout,
    elements: &mut [[f32; N]],
) -> Result<()> {
    let Sparse { indices, values, count, .. } = sparse;
    let Checked::Valid(component) = &indices.component_type else {
        return Err("the type of its sparse indices is unknown".into());
    };
    let count = count.0.min(elements.len() as u64) as usize;
    let targets = ElementLayout { component: component.0, parts: 1, is_normalized: false };
    let targets = targets.read::<1>(
        after(document.view(indices.buffer_view)?.0, indices.byte_offset.0),
        None,
        count,
    )?;
    let values =
        layout.read(after(document.view(values.buffer_view)?.0, values.byte_offset.0), None, count)?;
    for ([at], value) in targets.into_iter().zip(values) {
        *elements.get_mut(at as usize).ok_or("a sparse index is beyond its end")? = value;
    }
    Ok(())
}

impl ElementLayout {
    fn read<const N: usize>(
        &self,
        bytes: &[u8],
        stride: Option<usize>,
        count: usize,
    ) -> Result<Vec<[f32; N]>> {
        let size = self.component.size();
        let stride = stride.filter(|&stride| stride > 0).unwrap_or(size * self.parts);
        let needed = count
            .checked_sub(1)
            .map_or(0, |last| last.saturating_mul(stride).saturating_add(size * self.parts));
        if needed > bytes.len() {
            return Err("it runs past the end of its buffer view".into());
        }
        let element =
            |at: usize| std::array::from_fn(|part| self.number(&bytes[at * stride + part * size..]));
        Ok((0..count).map(element).collect())
    }

    fn number(&self, bytes: &[u8]) -> f32 {
        let (value, largest) = match self.component {
            ComponentType::I8 => (f32::from(bytes[0] as i8), 127.0),
            ComponentType::U8 => (f32::from(bytes[0]), 255.0),
            ComponentType::I16 => (f32::from(i16::from_le_bytes([bytes[0], bytes[1]])), 32_767.0),
            ComponentType::U16 => (f32::from(u16::from_le_bytes([bytes[0], bytes[1]])), 65_535.0),
            ComponentType::U32 => return u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]) as f32,
            ComponentType::F32 => return f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        };
        if self.is_normalized { (value / largest).max(-1.0) } else { value }
    }
}
