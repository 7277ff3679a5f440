//! A fruit: a ray-traced sphere that shows a picture.

use glam::{Vec2, Vec3A};

use crate::{
    bounds::Bounds,
    colour::unpack,
    frame::{Face, Frame, Shading, Subject},
    light::Lighting,
    texture::{Texture, Wrap},
};

pub(crate) struct Sphere {
    /// An index into the scenery's objects, and one into that object's fruits.
    pub(crate) object: usize,
    pub(crate) fruit: usize,
    /// The sphere's diameter in the picture.
    pub(crate) pixels: f32,
    /// The offset of the centre from the eye.
    centre: Vec3A,
    radius: f32,
    /// The picture's axes. A ray's products with them, over its product with `centre`, are 1 at the outline.
    right: Vec3A,
    up: Vec3A,
}

impl Frame<'_> {
    pub(crate) fn draw_sphere(&mut self, centre: Vec3A, radius: f32, object: u32, fruit: u16) {
        let Some(rect) = self.lens.rect(&Bounds::around(centre, Vec3A::splat(radius))) else { return };
        if self.unless_hidden(Some(rect)).is_none() {
            return;
        }
        let lens = &self.lens;
        let face = self.faces.len();
        let centre = centre - lens.eye;
        let mut won = false;
        for row in rect.top..rect.bottom {
            for column in rect.left..rect.right {
                let ray = lens.ray(column, row);
                let per_square = 1.0 / ray.length_squared();
                let closest = ray.dot(centre) * per_square;
                let inside = radius * radius - (ray * closest - centre).length_squared();
                if inside <= 0.0 {
                    continue;
                }
                let depth = closest - (inside * per_square).sqrt();
                let pixel = row * lens.width + column;
                if depth >= lens.near && 1.0 / depth > self.canvas.nearness(pixel) {
                    self.canvas.set(pixel, 1.0 / depth, face);
                    won = true;
                }
            }
        }
        if won {
            let distance = centre.length();
            let outline = radius / (distance * distance - radius * radius).max(1e-12).sqrt();
            let right = lens.axes.y_axis.cross(centre).normalize_or(lens.axes.x_axis);
            self.faces.push(Face {
                subject: Subject::Fruit(object, fruit),
                shading: Shading::Sphere(self.spheres.len() as u32),
            });
            self.spheres.push(Sphere {
                object: object as usize,
                fruit: fruit.into(),
                pixels: 2.0 * outline * lens.focal,
                centre,
                radius,
                right: right * (distance / outline),
                up: centre.cross(right) / outline,
            });
        }
    }
}

impl Sphere {
    /// The colour of the point at this offset from the eye. The picture's inscribed disc fills the outline.
    #[inline]
    pub(crate) fn colour(
        &self,
        offset: Vec3A,
        texture: &Texture,
        level: usize,
        lighting: &Lighting,
    ) -> Vec3A {
        let disc = Vec2::new(offset.dot(self.right), -offset.dot(self.up)) / offset.dot(self.centre);
        let texel = unpack(texture.sample(disc * 0.5 + 0.5, level, [Wrap::Clamp; 2]));
        let rim = disc.length_squared();
        texel * lighting.on_fruit((offset - self.centre) / self.radius) * (1.0 - 0.2 * rim * rim)
    }
}
