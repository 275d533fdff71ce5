r"""What only makes a published figure or example. It is not installed, and no page or model needs it.

A clone does not hold the public records that this code reads, and nothing here fetches them. The feed
histories are captures of live layers, so they cannot be downloaded again from their publishers. The folder of
records, DATA, needs:

    reports/      wfigs_first_reports, wfigs_updates, gridmet_elevation_4km,
                  modis_land_cover_2019_005deg, predictive_service_areas_2022
    season-2026/  wfigs_first_reports, wfigs_updates, goes_heat, viirs_heat
    weather/      gsod_daily, gsod_stations, ghcn_wind_2020, gfs_wind_southwest_2026
    perimeters/   perimeters_feds_2020, perimeters_firis, perimeters_wfigs_timed, calfire_incident_history
    records/      alberta_2006_2024, fod4_1997_1998
    wids/         train.csv, test.csv, folds.csv

All but the last three are `.parquet` files. The licenses that the manual gives for them were not confirmed
with their publishers. With those records, these commands make what `models` holds:

    US="$DATA/reports $DATA/season-2026/wfigs_first_reports.parquet
        $DATA/season-2026/wfigs_updates.parquet $DATA/weather/gsod_daily.parquet"
    second-engine train $US --heat $DATA/season-2026/goes_heat.parquet --output models/us \
        --name "United States"
    second-engine train $US --output models/us-2025 --name "United States, through 2025" --through 2025
    second-engine train $US --output models/us-2024 --name "United States, through 2024" --through 2024
    python -m research.shipped_heat $DATA
    second-engine train $DATA/records/alberta_2006_2024.parquet --output models/alberta \
        --name "Alberta, at size-up"
    second-engine study $US --output models/us/study --train-through 2023 --validate-through 2025 \
        --named Park@2024-07-24 --named Palisades@2025-01-07 --named Eaton@2025-01-07
    second-engine train-threat $DATA --output models/zones
    python -m research.season_replay $DATA
"""
