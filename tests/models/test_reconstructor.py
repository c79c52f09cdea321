import numpy as np
import pandas as pd

from esncore.experiments import sine
from esncore.models.reconstructor import Reconstructor


def test_it_takes_every_form_that_a_reservoir_takes():
    parts = sine.run(sine.Settings()).models()
    model, u = Reconstructor(parts["reservoir"], parts["readout"]), np.sin(np.arange(60) / 9)
    expected = parts["readout"].predict(parts["reservoir"].transform(u))
    for form in (u, u[:, None], u.tolist(), pd.Series(u), pd.DataFrame({"u": u})):
        np.testing.assert_allclose(model.predict(form), expected)
    np.testing.assert_allclose(model.predict(np.stack([u, u])[..., None])[1], expected, atol=1e-9)
    short, whole = model.predict([u[:20], u])
    np.testing.assert_allclose(short, expected[:20], atol=1e-9)
    np.testing.assert_allclose(whole, expected, atol=1e-9)
