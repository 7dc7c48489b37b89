from polytag_app.cli import main

main(prog_name="polytag")
