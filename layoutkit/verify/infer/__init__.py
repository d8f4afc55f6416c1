"""What a blueprint that declares nothing is most likely meant to be fed, and to give."""
