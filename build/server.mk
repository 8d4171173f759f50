# Queries, encoders and the HTTP server.
