from scrubjay.cli.local import for_a_person, open_memory, showing
from scrubjay.cli.output import counted, warn
from scrubjay.home import Home


def backup() -> None:
    """Check the database and copy it now. The worker does so each day."""
    with open_memory() as memory, showing("Backing up"):
        path = memory.backup()
    print(f"The database is sound, and is backed up as {path}.")


def restore_backup(name: str | None, only_list: bool) -> None:
    """Go back to the newest sound backup, or to the one named. The present database is kept."""
    from scrubjay.store.backups import Backups
    from scrubjay.upkeep import recovery
    from scrubjay.worker import lifecycle

    home = Home()
    if only_list:
        found = Backups(home.database).listed()
        print("\n".join(f"{each.path.name}  {each.path.stat().st_size / 1e6:,.1f} MB" for each in found) or "None yet.")
        return
    for_a_person("replace the memory with a backup")
    with lifecycle.kept_out(home):
        with showing("Restoring"):
            restored = recovery.restore_backup(home, name)
        if restored.resumed:
            print("Going on with the restore that was cut short.")
        elif restored.backup:
            print(f"Restored the backup of {restored.backup.made_at.astimezone():%Y-%m-%d %H:%M}.")
        else:
            print("There was no sound backup, so memory begins anew. `scrubjay import opencode` adds what is missing.")
        if restored.kept:
            print(f"The {'damaged' if restored.was_damaged else 'replaced'} database is kept as {restored.kept}.")
        with open_memory() as memory, showing("Recovering later work") as progress:
            recovered = memory.recover(restored, progress)
            if memory.status().hub:
                print("A restore ends any standing choice of what to share. `scrubjay share-always` makes one again.")
    if recovered.added:
        print(f"Recovered {counted(recovered.added, 'later record')}.")
    for fault in recovered.problems:
        warn(fault)
