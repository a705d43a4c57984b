from offshop.cli import main

main()
