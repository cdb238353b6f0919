"""Who gets in: an attempt from start to verdict, enrolment, thresholds, lockout and schedules."""
