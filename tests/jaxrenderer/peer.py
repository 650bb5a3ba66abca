"""Draws with jaxrenderer, which needs an old JAX and so an environment of its own.

Usage: peer.py shaders|capsules IN.npz OUT.npz
"""

import sys
import time
from unittest import mock

import jax
import jax.numpy as jnp
import numpy as np

# It sets an option that JAX no longer has.
with mock.patch.object(jax.config, "update"):
    import renderer as jr
    from renderer.shaders import depth, gouraud, gouraud_texture, phong, phong_darboux


class DarbouxInOneSpace(phong_darboux.PhongTextureDarbouxShader):
    """Mends a fault: jaxrenderer builds its tangents from NDC edges and an eye-space normal."""

    @staticmethod
    def vertex(vertex_id, instance_id, camera, extra):
        base = phong_darboux.PhongTextureDarbouxShader
        position, varyings = base.vertex(vertex_id, instance_id, camera, extra)
        corners = extra.position[extra.faces_indices[extra.id_to_face[vertex_id]]]
        return position, varyings._replace(triangle=corners @ camera.view[:3, :3].T)


def make_camera(given, eye, target):
    width, height = given["size"].tolist()
    fovy = float(given["fovy"])
    fovx = np.degrees(2 * np.arctan(np.tan(np.radians(fovy) / 2) * width / height))
    camera = jr.Renderer.create_camera_from_parameters(
        jr.CameraParameters(width, height, 1.0, *given["clip"].tolist(), fovx, fovy, eye, target)
    )
    # It samples the corners of pixels, and mjcl their centres.
    return jr.Camera.create(camera.view, camera.projection, camera.viewport.at[:2, 3].add(-0.5))


def as_texture(picture):
    return jnp.asarray(picture[::-1].swapaxes(0, 1))


def as_picture(canvas):
    return np.asarray(canvas).swapaxes(0, 1)[::-1]


def draw_shaders(given):
    """One mesh under each of the seven."""
    width, height = given["size"].tolist()
    camera = make_camera(given, given["eye"], given["target"])
    faces = jnp.asarray(given["faces"])
    points, normals, uvs = (jnp.asarray(given[name]) for name in ("vertices", "normals", "uvs"))
    texture = as_texture(given["diffuse_map"])
    texels = uvs * jnp.array(texture.shape[:2])
    towards_light = jnp.asarray(given["towards_light"])
    in_world = jr.LightSource(towards_light, jnp.ones(3))
    in_eye = jr.LightSource(jr.Camera.apply_vec(towards_light, camera.view), jnp.ones(3))
    buffers = jr.Renderer.create_buffers(width, height)
    corners = jnp.arange(faces.size).reshape(faces.shape)
    apart = [array[faces.ravel()] for array in (points, normals, texels)]
    runs = {
        "gouraud": (
            gouraud.GouraudShader,
            faces,
            gouraud.GouraudExtraInput(points, jnp.ones_like(points), normals, in_world),
        ),
        "gouraud_texture": (
            gouraud_texture.GouraudTextureShader,
            faces,
            gouraud_texture.GouraudTextureExtraInput(points, normals, texels, in_world, texture),
        ),
        "phong": (
            phong.PhongTextureShader,
            faces,
            phong.PhongTextureExtraInput(points, normals, texels, in_eye, texture),
        ),
        "phong_darboux": (
            DarbouxInOneSpace,
            corners,
            phong_darboux.PhongTextureDarbouxExtraInput(
                *apart,
                in_eye,
                texture,
                as_texture(2 * given["normal_map"] - 1),
                jnp.arange(faces.size) // 3,
                corners,
            ),
        ),
    }
    pictures = {}
    for name, (shader, indices, extra) in runs.items():
        # It may use up the buffers that it is given.
        fresh = jr.Renderer.create_buffers(width, height, colour_default=jnp.zeros(3))
        pictures[name] = jr.render(camera, shader, fresh, indices, extra).targets[0]
    extra = depth.DepthExtraInput(points)
    only_depth = jr.Buffers(buffers.zbuffer, ())
    pictures["depth"] = jr.render(camera, depth.DepthShader, only_depth, faces, extra).zbuffer

    model = jr.Model.create(points, normals, uvs, faces, texture, as_texture(given["specular_map"]))
    shadows = {"": None, "_shadow": jr.ShadowParameters(offset=float(given["shadow_offset"]))}
    for suffix, shadow in shadows.items():
        pictures[f"phong_reflection{suffix}"] = jr.Renderer.get_camera_image(
            [jr.ModelObject(model)],
            jr.LightParameters(towards_light),
            camera,
            width,
            height,
            colour_default=jnp.zeros(3),
            shadow_param=shadow,
        )
    return {name: as_picture(canvas) for name, canvas in pictures.items()}


def draw_capsules(given):
    """Times a batch of shadowed capsules on a floor, as jaxrenderer draws a Brax body."""
    width, height = given["size"].tolist()
    grey, exponent = jnp.full((1, 1, 3), 0.8), jnp.full((1, 1), 2.0)
    floor = jr.create_cube(jnp.array([40, 40, 1e-4]), jnp.ones(2), grey, exponent)
    capsules = [
        jr.create_capsule(jnp.array(radius), jnp.array(half), jr.UpAxis.Z, grey, exponent)
        for radius, half in given["capsules"]
    ]

    def place(transforms):
        moved = zip(capsules, transforms, strict=True)
        return [jr.ModelObject(floor), *(jr.ModelObject(m, transform=t) for m, t in moved)]

    def draw(transforms, eye, target):
        camera = make_camera(given, eye, target)
        shadow = jr.ShadowParameters(centre=target)
        return jr.Renderer.get_camera_image(
            place(transforms), jr.LightParameters(), camera, width, height, shadow_param=shadow
        )

    batch = given["transforms"], given["eyes"], given["targets"]
    compiled = jax.jit(jax.vmap(draw)).lower(*batch).compile()
    began = time.perf_counter()
    canvases = compiled(*batch).block_until_ready()
    seconds = time.perf_counter() - began
    mesh = jr.merge_objects(place(jnp.asarray(given["transforms"][0])))
    return {
        "seconds": seconds,
        "picture": as_picture(canvases[0]),
        "vertices": mesh.verts[mesh.faces.ravel()],
        "normals": mesh.norms[mesh.faces_norm.ravel()],
    }


if __name__ == "__main__":
    job = {"shaders": draw_shaders, "capsules": draw_capsules}[sys.argv[1]]
    np.savez(sys.argv[3], **job(dict(np.load(sys.argv[2]))))
