"""The one place that decides whether two things are one business."""
