"""`Tagger`: building, predicting, streaming and storing."""
