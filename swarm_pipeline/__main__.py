from swarm_pipeline.cli import main

main()
