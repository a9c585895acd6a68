"""moto, made to refuse what EC2 refuses and to remember what it forgets."""
