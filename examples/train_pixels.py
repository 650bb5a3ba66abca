"""Learns to balance a pole from mjcl's pictures, then tries the policy on mujoco.Renderer's.

It needs Gymnasium, Stable-Baselines3, Matplotlib and tqdm. Without a display, set MUJOCO_GL to
osmesa or egl for mujoco.Renderer.
"""

import argparse
from pathlib import Path

# PyTorch's optimisers load this, and with it Triton, which crashes if it comes after OSMesa.
import torch._dynamo

# isort: split
import gymnasium
import mujoco
import numpy as np
import torch
from gymnasium import spaces, wrappers
from matplotlib.figure import Figure
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecNormalize
from tqdm import tqdm

import mjcl.sb3

TASK = "InvertedPendulum-v5"  # a point for each step with the pole upright, up to 1,000
WIDTH, HEIGHT, FRAMES = 48, 24, 3
ENV_COUNT = 32
EVALUATION_SEED = 1000


def side_camera() -> mujoco.MjvCamera:
    camera = mujoco.MjvCamera()
    camera.lookat = (0, 0, 0.3)
    camera.distance, camera.azimuth, camera.elevation = 1.0, 90, 0
    return camera


def mjcl_envs(count: int, seed: int) -> mjcl.sb3.PixelObservation:
    envs = make_vec_env(TASK, count, seed)
    return mjcl.sb3.PixelObservation(
        envs, WIDTH, HEIGHT, side_camera(), grey=True, frame_stack=FRAMES, channels_first=True
    )


class MujocoPictures(gymnasium.ObservationWrapper):
    """The same view, drawn by MuJoCo's own renderer."""

    def __init__(self, env: gymnasium.Env) -> None:
        super().__init__(env)
        self.observation_space = spaces.Box(0, 255, (HEIGHT, WIDTH, 3), np.uint8)
        self.renderer = mujoco.Renderer(env.unwrapped.model, HEIGHT, WIDTH)

    def observation(self, _state: np.ndarray) -> np.ndarray:
        self.renderer.update_scene(self.unwrapped.data, side_camera())
        return self.renderer.render()

    def close(self) -> None:
        self.renderer.close()
        super().close()


def without_mjcl(env: gymnasium.Env) -> gymnasium.Env:
    return wrappers.FrameStackObservation(
        wrappers.GrayscaleObservation(MujocoPictures(env)), FRAMES
    )


class SmallNetwork(BaseFeaturesExtractor):
    """Two convolutions over the newest frame and the changes between frames."""

    def __init__(self, space: spaces.Box) -> None:
        super().__init__(space, features_dim=128)
        self.layers = torch.nn.Sequential(
            torch.nn.Conv2d(FRAMES, 16, kernel_size=(4, 8), stride=(4, 2)),
            torch.nn.ReLU(),
            torch.nn.Conv2d(16, 32, kernel_size=(HEIGHT // 4, 5), stride=2),
            torch.nn.ReLU(),
            torch.nn.Flatten(),
            torch.nn.Linear(32 * 9, self.features_dim),
            torch.nn.ReLU(),
        )

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        # Frames a step apart are nearly equal, and speed is all in their small differences.
        return self.layers(torch.cat([frames[:, -1:], 3 * frames.diff(dim=1)], dim=1))


class Progress(BaseCallback):
    """Moves the bar, and notes the mean return of the latest episodes after each rollout."""

    def __init__(self, bar: tqdm) -> None:
        super().__init__()
        self.bar = bar
        self.curve: list[tuple[int, float]] = []

    def _on_step(self) -> bool:
        return True

    def _on_rollout_end(self) -> None:
        mean = np.mean([episode["r"] for episode in self.model.ep_info_buffer])
        self.curve.append((self.num_timesteps, mean))
        self.bar.set_postfix_str(f"return {mean:.0f}", refresh=False)
        self.bar.update(min(self.num_timesteps, self.bar.total) - self.bar.n)


def train(steps: int, seed: int) -> tuple[PPO, list[tuple[int, float]]]:
    envs = VecNormalize(mjcl_envs(ENV_COUNT, seed), norm_obs=False, gamma=0.98)
    policy = PPO(
        "CnnPolicy",
        envs,
        learning_rate=lambda remaining: 1e-3 * max(remaining, 0),
        n_steps=64,
        batch_size=256,
        n_epochs=5,
        gamma=0.98,
        gae_lambda=0.9,
        stats_window_size=ENV_COUNT,
        policy_kwargs={
            "features_extractor_class": SmallNetwork,
            "net_arch": [],
            "log_std_init": -1.0,
        },
        seed=seed,
        device="cpu",
    )
    with tqdm(total=steps, unit="step", unit_scale=True) as bar:
        progress = Progress(bar)
        policy.learn(steps, progress)
    envs.close()
    return policy, progress.curve


def mean_return(policy: PPO, envs: object, episodes: int) -> float:
    mean, _ = evaluate_policy(policy, envs, episodes)
    envs.close()
    return mean


def random_return(episodes: int) -> float:
    env = wrappers.RecordEpisodeStatistics(gymnasium.make(TASK))
    env.action_space.seed(EVALUATION_SEED)
    for episode in range(episodes):
        env.reset(seed=EVALUATION_SEED + episode)
        while not any(env.step(env.action_space.sample())[2:4]):
            pass
    return float(np.mean(env.return_queue))


def plot(curve: list[tuple[int, float]], path: Path) -> None:
    figure = Figure(figsize=(6, 3.2), layout="constrained")
    axes = figure.subplots()
    steps, returns = np.transpose(curve)
    axes.plot(steps / 1000, returns)
    axes.set(xlabel="environment steps, thousands", ylabel="return while exploring")
    axes.set(title=f"{TASK} from {WIDTH}x{HEIGHT} grey pixels", xlim=0, ylim=(0, 1050))
    axes.grid(alpha=0.3)
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=300_000, help="environment steps to train")
    parser.add_argument("--episodes", type=int, default=10, help="episodes in each evaluation")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--curve", type=Path, default=Path("learning-curve.png"))
    arguments = parser.parse_args()
    # The network is too small to share out.
    torch.set_num_threads(1)

    policy, curve = train(arguments.steps, arguments.seed)
    plot(curve, arguments.curve)
    print(f"wrote {arguments.curve}")

    episodes = arguments.episodes
    print(f"return of random actions: {random_return(episodes):.1f}")
    ours = mean_return(policy, mjcl_envs(episodes, EVALUATION_SEED), episodes)
    print(f"return on mjcl's pictures: {ours:.1f}")
    envs = make_vec_env(TASK, episodes, EVALUATION_SEED, wrapper_class=without_mjcl)
    theirs = mean_return(policy, envs, episodes)
    print(f"return on mujoco.Renderer's pictures: {theirs:.1f} ({theirs / ours:.0%})")


if __name__ == "__main__":
    main()
