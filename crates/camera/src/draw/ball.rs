//! A fruit: an exact ball that shows a picture.

use glam::{Vec2, Vec3A};

use crate::{
    bounds::Bounds,
    colour::unpack,
    frame::{Face, Frame, Look, Subject},
    light::Lighting,
    texture::{Texture, Wrap},
};

pub(crate) struct Ball {
    /// A place in the scenery's objects, and one in that object's fruits.
    pub(crate) object: usize,
    pub(crate) fruit: usize,
    /// Across it.
    pub(crate) pixels: f32,
    /// From the eye.
    centre: Vec3A,
    radius: f32,
    /// The picture's axes. A ray's products with them, over its product with `centre`, are 1 at the outline.
    right: Vec3A,
    up: Vec3A,
}

impl Frame<'_> {
    pub(crate) fn ball(&mut self, centre: Vec3A, radius: f32, object: u32, fruit: u16) {
        let Some(window) = self.lens.window(&Bounds::around(centre, Vec3A::splat(radius))) else { return };
        if self.through(Some(window)).is_none() {
            return;
        }
        let (lens, face) = (&self.lens, self.faces.len());
        let centre = centre - lens.eye;
        let mut won = false;
        for row in window.top..window.bottom {
            for column in window.left..window.right {
                let ray = lens.ray(column, row);
                let per_square = 1.0 / ray.length_squared();
                let closest = ray.dot(centre) * per_square;
                let inside = radius * radius - (ray * closest - centre).length_squared();
                if inside <= 0.0 {
                    continue;
                }
                let (depth, pixel) = (closest - (inside * per_square).sqrt(), row * lens.width + column);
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
                look: Look::Ball(self.balls.len() as u32),
            });
            self.balls.push(Ball {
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

impl Ball {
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
        let peel = unpack(texture.sample(disc * 0.5 + 0.5, level, [Wrap::Clamp; 2]));
        let rim = disc.length_squared();
        peel * lighting.on_fruit((offset - self.centre) / self.radius) * (1.0 - 0.2 * rim * rim)
    }
}
