from response_feedback.profile.service import HOST_SECONDS, HostProfile, Profiles
