"""The compiled simulator: state, step, candidates, features, rules and the policy's rollout."""
