//! The two passes: shadows as the sun sees them, and then the picture.

use super::batch::Batch;
use anyhow::{Result, anyhow};
use macroquad::miniquad::{BlendFactor, BlendState, BlendValue, Equation};
use macroquad::prelude::*;
use rewheel_core::view::Viewpoint;

/// Haze hides all that is further than this, in m.
pub(super) const FAR: f32 = 1800.0;
const NEAR: f32 = 0.2;
const TOWARD_THE_SUN: Vec3 = vec3(0.48, 0.72, -0.5);
const SHADOW_TEXELS: u32 = 2048;
/// Shadows fall within this distance of a point ahead of the camera, in m.
const SHADOW_REACH: f32 = 36.0;

/// A camera that is just its matrix.
pub(super) struct Lens {
    pub matrix: Mat4,
    pub tests_depth: bool,
    pass: Option<RenderPass>,
}

impl Lens {
    pub fn of(viewpoint: &Viewpoint) -> Self {
        let view = Mat4::look_at_rh(viewpoint.position.into(), viewpoint.target.into(), viewpoint.up.into());
        let projection =
            Mat4::perspective_rh_gl(viewpoint.field_of_view, screen_width() / screen_height(), NEAR, 2.0 * FAR);
        Self { matrix: projection * view, tests_depth: true, pass: None }
    }
}

impl Camera for Lens {
    fn matrix(&self) -> Mat4 {
        self.matrix
    }

    fn depth_enabled(&self) -> bool {
        self.tests_depth
    }

    fn render_pass(&self) -> Option<RenderPass> {
        self.pass.clone()
    }

    fn viewport(&self) -> Option<(i32, i32, i32, i32)> {
        None
    }
}

pub(in crate::window) struct Shading {
    depth: Material,
    picture: Material,
    shadows: RenderTarget,
}

impl Shading {
    pub(in crate::window) fn new() -> Result<Self> {
        let load = |fragment, params| {
            let source = ShaderSource::Glsl { vertex: include_str!("scene.vert"), fragment };
            load_material(source, params).map_err(|error| anyhow!("the graphics driver refuses a shader: {error}"))
        };
        let solid = PipelineParams { depth_test: Comparison::LessOrEqual, depth_write: true, ..Default::default() };
        let alpha = BlendValue::SourceAlpha;
        let color_blend =
            Some(BlendState::new(Equation::Add, BlendFactor::Value(alpha), BlendFactor::OneMinusValue(alpha)));
        let uniforms = [
            ("Eye", UniformType::Float3),
            ("Sun", UniformType::Float3),
            ("SunView", UniformType::Mat4),
            ("ShadowSide", UniformType::Float1),
        ];
        let picture = MaterialParams {
            pipeline_params: PipelineParams { color_blend, ..solid },
            uniforms: uniforms.map(|(name, kind)| UniformDesc::new(name, kind)).into(),
            textures: vec!["Shadows".into()],
        };
        let shadows =
            render_target_ex(SHADOW_TEXELS, SHADOW_TEXELS, RenderTargetParams { sample_count: 1, depth: true });
        shadows.texture.set_filter(FilterMode::Nearest);
        Ok(Self {
            depth: load(include_str!("depth.frag"), MaterialParams { pipeline_params: solid, ..Default::default() })?,
            picture: load(include_str!("scene.frag"), picture)?,
            shadows,
        })
    }

    /// Casts the shadows of `casters`, and leaves all set to draw the picture.
    pub(super) fn begin(&self, viewpoint: &Viewpoint, casters: &Batch) {
        let eye = Vec3::from(viewpoint.position);
        let sun = TOWARD_THE_SUN.normalize();
        let ahead = (Vec3::from(viewpoint.target) - eye).normalize_or_zero() * SHADOW_REACH * 0.7;
        let turn = Mat4::look_to_rh(Vec3::ZERO, -sun, Vec3::Y);
        // Whole texels, or the edges of shadows would crawl as the camera moves.
        let texel = 2.0 * SHADOW_REACH / SHADOW_TEXELS as f32;
        let middle = (turn.transform_point3(eye + ahead) / texel).round() * texel;
        let reach = SHADOW_REACH;
        let frame = Mat4::orthographic_rh_gl(-reach, reach, -reach, reach, -2.0 * reach, 2.0 * reach);
        let matrix = frame * Mat4::from_translation(-middle) * turn;
        set_camera(&Lens { matrix, tests_depth: true, pass: Some(self.shadows.render_pass.clone()) });
        clear_background(WHITE);
        gl_use_material(&self.depth);
        casters.draw();

        set_camera(&Lens::of(viewpoint));
        clear_background(BLACK);
        gl_use_material(&self.picture);
        self.picture.set_uniform("Eye", eye);
        self.picture.set_uniform("Sun", sun);
        self.picture.set_uniform("SunView", matrix);
        self.picture.set_uniform("ShadowSide", SHADOW_TEXELS as f32);
        self.picture.set_texture("Shadows", self.shadows.texture.clone());
    }
}
