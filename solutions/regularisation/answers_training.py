"""Other right answers and usual mistakes: weight decay and early stopping."""

import numpy as np

from autograder import alternative, mistake, reference


@alternative("decay_step")
def step_as_affine_map(X, y, w, lr, decay):
    rate = 2 * lr / len(y)
    return ((1 - decay) * np.eye(len(w)) - rate * X.T @ X) @ w + rate * y @ X


@alternative("decay_step")
def step_by_examples(X, y, w, lr, decay):
    gradients = [2 * (x @ w - target) * x for x, target in zip(X, y, strict=True)]
    return list(w - decay * w - lr * np.mean(gradients, axis=0))


@mistake("decay_step")
def step_with_half_gradient(X, y, w, lr, decay):
    """Your gradient is half its true size. Differentiating a square gives a factor of 2."""
    return reference.decay_step(X, y, w, lr / 2, decay)


@mistake("decay_step")
def step_with_summed_gradient(X, y, w, lr, decay):
    """Your gradient is n times too large. E is a mean, not a sum."""
    return reference.decay_step(X, y, w, lr * len(y), decay)


@mistake("decay_step")
def step_after_decay(X, y, w, lr, decay):
    """You shrink the weights first and take the gradient there. Take it at the old weights."""
    return reference.decay_step(X, y, (1 - decay) * w, lr, 0)


@mistake("decay_step")
def step_in_place(X, y, w, lr, decay):
    """Operators such as `-=` overwrite the caller's array. Build a new one."""
    w -= w - reference.decay_step(X, y, w, lr, decay)
    return w


@alternative("equivalent_lambda")
def lambda_from_shrink_factor(lr, decay):
    kept = 1 - decay
    return 0.5 * (1 - kept) / lr


@alternative("equivalent_lambda")
def lambda_from_fixed_point(lr, decay):
    # For E(w) = (w − 1)², the steps settle at this w, and ridge gives 1 / (1 + λ).
    settled = 2 * lr / (2 * lr + decay)
    return 1 / settled - 1


@mistake("equivalent_lambda")
def lambda_doubled(lr, decay):
    """Your λ is twice too large. The gradient of λ‖w‖² is 2λw."""
    return decay / lr


@mistake("equivalent_lambda")
def lambda_without_rate(lr, decay):
    """The learning rate matters too: a step multiplies the penalty's gradient by η."""
    return decay / 2


@alternative("early_stopping")
def stop_from_history(step, val_error, w0, patience, max_steps):
    history, errors = [w0], [val_error(w0)]
    while len(history) <= min(max_steps, np.argmin(errors) + patience):
        history.append(step(history[-1]))
        errors.append(val_error(history[-1]))
    return history[np.argmin(errors)], np.argmin(errors)


@alternative("early_stopping")
def stop_by_countdown(step, val_error, w0, patience, max_steps):
    w, best, lowest, left = w0, None, np.inf, patience
    for taken in range(max_steps + 1):
        left -= 1
        if val_error(w) < lowest:
            best, lowest, left = [w.tolist(), taken], val_error(w), patience
        if not left:
            break
        w = step(w)
    return best


@mistake("early_stopping")
def stop_with_last_weights(step, val_error, w0, patience, max_steps):
    """You return the weights at which training stopped. Keep the best ones, and return those."""
    w, best_step = reference.early_stopping(step, val_error, w0, patience, max_steps)
    for _ in range(min(patience, max_steps - best_step)):
        w = step(w)
    return w, best_step


@mistake("early_stopping")
def stop_one_late(step, val_error, w0, patience, max_steps):
    """You wait one step too long. Stop when the count of bad steps reaches `patience`."""
    return reference.early_stopping(step, val_error, w0, patience + 1, max_steps)


@mistake("early_stopping")
def stop_without_reset(step, val_error, w0, patience, max_steps):
    """Your count of bad steps never goes back to 0. Reset it whenever a step improves."""
    w, best, bad = w0, (w0, 0), 0
    for taken in range(1, max_steps + 1):
        w = step(w)
        if val_error(w) < val_error(best[0]):
            best = w, taken
        elif (bad := bad + 1) == patience:
            break
    return best


@mistake("early_stopping")
def stop_ignoring_start(step, val_error, w0, patience, max_steps):
    """You never score `w0`. It is step 0, and it may be the best."""
    w, best_step = reference.early_stopping(step, val_error, step(w0), patience, max_steps - 1)
    return w, best_step + 1
