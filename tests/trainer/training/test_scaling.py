def test_a_trial_reports_where_its_epochs_time_goes(attempt, prepared_digits):
    run = attempt(training={"epochs": 1}, parameters={"batchSize": 32}, **prepared_digits)
    scaling = run.result.scaling
    learned = [w for name, w in run.weights.items() if name.endswith(("weight", "bias"))]
    assert scaling.gradient_bytes == sum(weight.nbytes for weight in learned)
    assert scaling.gradient_tensors == len(learned)
    assert scaling.steps_seconds > 0
