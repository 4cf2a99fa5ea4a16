"""Other right answers and usual mistakes: augmentation, input noise, dropout and batch norm."""

import numpy as np

from autograder import alternative, mistake, reference


@alternative("add_mirror_images")
def mirror_one_by_one(images, labels, safe):
    chosen = [i for i, label in enumerate(labels) if label in safe]
    return [*images, *(np.fliplr(images[i]) for i in chosen)], [*labels, *labels[chosen]]


@alternative("add_mirror_images")
def mirror_all_then_filter(images, labels, safe):
    keep = [True] * len(labels) + [label in safe for label in labels]
    return np.vstack([images, images[..., ::-1]])[keep], np.tile(labels, 2)[keep]


@mistake("add_mirror_images")
def mirror_upside_down(images, labels, safe):
    """You turn the images upside down. Left to right is the last axis."""
    upright, labels = reference.add_mirror_images(images.swapaxes(1, 2), labels, safe)
    return upright.swapaxes(1, 2), labels


@mistake("add_mirror_images")
def mirror_everything(images, labels, safe):
    """You mirror every image, which gives some a false label. Mirror only the safe ones."""
    return reference.add_mirror_images(images, labels, labels)


@alternative("add_noise")
def noise_by_columns(X, sigma, rng):
    return X - sigma * rng.standard_normal(X.shape[::-1]).T


@alternative("add_noise")
def noise_by_box_muller(X, sigma, rng):
    u, v = rng.random((2, *X.shape))
    return X + sigma * np.sqrt(-2 * np.log1p(-u)) * np.cos(2 * np.pi * v)


@mistake("add_noise")
def noise_with_variance_as_scale(X, sigma, rng):
    """Your noise has standard deviation σ². NumPy's `scale` is σ itself, not the variance."""
    return X + rng.normal(0, sigma**2, X.shape)


@mistake("add_noise")
def noise_shared_by_rows(X, sigma, rng):
    """Every row gets the same noise. Draw one number for each entry of X."""
    return X + rng.normal(0, sigma, X.shape[1])


@mistake("add_noise")
def noise_from_global_generator(X, sigma, rng):
    """Your noise does not come from `rng`, so the caller cannot reproduce it."""
    return X + np.random.normal(0, sigma, X.shape)


@alternative("dropout")
def dropout_by_binomial(H, p, training, rng):
    return H * rng.binomial(1, 1 - p, H.shape) / (1 - p) if training else H.copy()


@alternative("dropout")
def dropout_by_choosing_factors(H, p, training, rng):
    rate = p if training else 0
    return H * rng.choice([1 / (1 - rate), 0], H.shape[::-1], p=[1 - rate, rate]).T


@mistake("dropout")
def dropout_unscaled(H, p, training, rng):
    """The survivors keep their size, so the expected value falls. Scale them up in training."""
    return H * (rng.random(H.shape) >= p) if training else H


@mistake("dropout")
def dropout_keeping_p(H, p, training, rng):
    """You keep an entry with probability p. Here p is the probability of dropping it."""
    return H * (rng.random(H.shape) < p) / (1 - p) if training else H


@mistake("dropout")
def dropout_with_keep_rate(H, p, training, rng):
    """You treat p as the probability of keeping an entry, in both the mask and the scale. Here it
    is the probability of dropping one."""
    return reference.dropout(H, 1 - p, training, rng)


@mistake("dropout")
def dropout_dividing_by_p(H, p, training, rng):
    """You divide the survivors by p. Divide by the probability of surviving."""
    return H * (rng.random(H.shape) >= p) / p if training else H


@mistake("dropout")
def dropout_shared_by_rows(H, p, training, rng):
    """Every row gets the same mask. Draw one number for each entry of H."""
    return H * (rng.random(H.shape[1]) >= p) / (1 - p) if training else H


@mistake("dropout")
def dropout_always(H, p, training, rng):
    """You drop entries even when `training` is false. Predictions should not be random."""
    return reference.dropout(H, p, True, rng)


@alternative("batch_norm")
def batch_norm_as_affine_map(H, gamma, beta, eps):
    slope = gamma * (np.var(H, axis=0) + eps) ** -0.5
    return H * slope + (beta - slope * np.mean(H, axis=0))


@alternative("batch_norm")
def batch_norm_by_columns(H, gamma, beta, eps):
    columns = [(h - h.mean()) / np.hypot(h.std(), np.sqrt(eps)) for h in H.T]
    return (np.column_stack(columns) @ np.diag(gamma) + beta).tolist()


@mistake("batch_norm")
def batch_norm_over_rows(H, gamma, beta, eps):
    """You normalise each row, which is layer norm. Take the statistics down each column."""
    return gamma * reference.batch_norm(H.T, 1, 0, eps).T + beta


@mistake("batch_norm")
def batch_norm_with_eps_outside(H, gamma, beta, eps):
    """You add ε to the standard deviation. It goes inside the square root, with the variance."""
    return gamma * (H - H.mean(axis=0)) / (H.std(axis=0) + eps) + beta
