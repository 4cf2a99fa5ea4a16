"""An nbgrader course's `source/NAME` folder, as it stands."""
