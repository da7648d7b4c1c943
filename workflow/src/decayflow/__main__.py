from decayflow.cli import main

main()
