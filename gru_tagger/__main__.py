from gru_tagger.cli import main

main()
