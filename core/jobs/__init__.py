"""One function a job. Every front end calls these."""
