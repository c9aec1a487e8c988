"""What an agent's author may see of its thumbs."""
