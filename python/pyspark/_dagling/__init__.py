"""What lies between the public classes and the engine. Scripts never import it."""
