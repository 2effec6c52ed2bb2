"""The bones of a person, shared by the model, the poses, the ragdoll and the shader.

A posed bone is three vectors: its origin, its y axis, and roughly its x axis. A limb hangs down
its bone's -y and bends about x. The torso rises from the hips; the head is centred on its origin.
"""

import numpy as np

from constrictor.shared import body_size

TORSO, HEAD = 0, 1
UPPER_ARM, THIGH, FOREARM, SHIN, FOOT = 2, 4, 6, 8, 10
"""Each is the left one, and the right comes next."""
HELD, HARNESS = 12, 13
"""Whatever is in the right hand; and an upright frame at the neck, for the parachute."""
BONES = 14
ORIGIN, Y_AXIS, X_AXIS = range(3)

HEAD_HEIGHT_M = body_size.STANDING_HEIGHT_M - body_size.EYES_BELOW_TOP_M
CROUCHED_HEAD_HEIGHT_M = body_size.CROUCHING_HEIGHT_M - body_size.EYES_BELOW_TOP_M
SPINE_M = 0.78
"""From the hips to the centre of the head."""
SHOULDER_RISE_M, SHOULDER_OUT_M, HIP_OUT_M = 0.49, 0.245, 0.115
UPPER_ARM_M, FOREARM_M, THIGH_M, SHIN_M, ANKLE_M = 0.29, 0.31, 0.39, 0.38, 0.09

AT_REST = np.zeros((BONES, 3, 3))
"""Standing at the origin, with every limb hanging straight."""
AT_REST[:, Y_AXIS, 1] = AT_REST[:, X_AXIS, 0] = 1
AT_REST[[TORSO, HEAD], ORIGIN, 1] = HEAD_HEIGHT_M - SPINE_M, HEAD_HEIGHT_M
for _bone, _out_m, _rise_m in (
    (UPPER_ARM, SHOULDER_OUT_M, SHOULDER_RISE_M),
    (FOREARM, SHOULDER_OUT_M, SHOULDER_RISE_M - UPPER_ARM_M),
    (THIGH, HIP_OUT_M, 0),
    (SHIN, HIP_OUT_M, -THIGH_M),
    (FOOT, HIP_OUT_M, -THIGH_M - SHIN_M),
):
    AT_REST[_bone : _bone + 2, ORIGIN, 0] = -_out_m, _out_m
    AT_REST[_bone : _bone + 2, ORIGIN, 1] = HEAD_HEIGHT_M - SPINE_M + _rise_m
